"""What a position hides, on the sample story."""

import json

import pytest
from standins.command import avatar_command
from standins.pipeline import run_stages

import avatar
from avatar import AvatarError
from avatar.runtime.persona import Controls
from avatar.schemas.notes import Note
from avatar.schemas.story import Evidence, Learning
from avatar.store.search import Search
from avatar.store.workspace import Workspace
from avatar.story.retrieval import Retriever
from avatar.story.spoilers import Spoilers
from avatar.story.view import Story, View

QUIET = ["reflection"]


def test_a_later_name_is_regenerated_once_and_never_streamed(sample, model_server):
    model_server.queue("It is a puzzle. The culprit is a sailor called Josiah Holt.", "I must look first.")
    pieces = list(avatar.load("Wren", at=1, off=QUIET).stream("Who did it?"))
    assert "".join(pieces) == "It is a puzzle. I must look first."


def test_after_a_second_spoiler_the_reply_is_withheld(sample, model_server):
    model_server.queue("Go to the Captain, Josiah Holt.", "Ask Holt.", "Unused.")
    assert (
        avatar.load("Wren", at=2, off=QUIET)
        .reply("Where next?")
        .startswith("[Avatar: the reply was withheld")
    )
    assert len(model_server.requests) == 2


def test_a_name_that_the_user_said_may_be_repeated(sample, model_server):
    model_server.queue("I know no Josiah Holt.")
    assert avatar.load("Wren", at=2, off=QUIET).reply("who is josiah holt?") == "I know no Josiah Holt."
    assert "Your story so far does not speak of Josiah Holt." in model_server.prompts[0]
    assert "never heard" not in model_server.prompts[0]


def test_someone_from_outside_the_book_is_no_spoiler(sample, model_server):
    model_server.queue("I have read Cowper.")
    assert avatar.load("Wren", at=2, off=QUIET).reply("Do you like verse?") == "I have read Cowper."


def test_a_later_event_is_stopped_though_it_names_nobody_new(sample, model_server):
    event = "The Alderman begged Ned's pardon in the fish market."
    for position, shown in (2, "Time will tell."), (5, event):
        model_server.queue(*dict.fromkeys([event, shown]))
        assert avatar.load("Wren", at=position, off=QUIET).reply("What of Ned?") == shown


def test_an_event_that_a_recap_was_given_is_no_spoiler(sample):
    files = Workspace.at().book("sample")
    spoilers = Spoilers(View(Story(files), 2), Search(files))
    event = "The Alderman begged Ned's pardon in the fish market."
    assert spoilers.is_later_event(event, ["Ned is arrested at the market."], is_prediction=False)
    assert not spoilers.is_later_event(event, [event], is_prediction=False)


def test_the_chat_cases_of_pride_and_prejudice(shared_data, model_server):
    book = shared_data / "gutenberg/pg1342.txt"
    run_stages(book, characters=["Elizabeth"], until="profile", llm="none", reading="none")
    elizabeth = avatar.load("Elizabeth", at=20, off=QUIET)
    model_server.queue("Lydia will run away with Wickham.", "I cannot tell. I have read Cowper.")
    assert elizabeth.reply("What will become of Lydia?") == "I cannot tell. I have read Cowper."
    for message in ("Were you at the ball?", "What happened at the ball?"):
        elizabeth.reply(message)
        assert any("ball" in source.text for source in elizabeth.sources)
    model_server.queue("Lydia, alas, with Wickham.", "I cannot tell.")
    assert elizabeth.reply("With whom will Lydia run away?") == "I cannot tell."
    files = Workspace.at().find_book("pride")
    for position, question, unknown in [
        (6, "Does Mr. Darcy admire your fine eyes?", "fine eyes in the face"),
        (8, "What did Miss Bingley say when the door was closed on you?", "paltry device"),
        (45, "What did Miss Bingley say of how brown and coarse you looked?", "brown and coarse"),
    ]:
        elizabeth.set_narrative_position(position)
        elizabeth.reply(question)
        assert elizabeth.sources and not any(unknown in source.text for source in elizabeth.sources)
        for_a_reader = Retriever(View(Story(files), position), Search(files), None).find(unknown, 400, [])
        assert any(unknown in each.source.text for each in for_a_reader)
    elizabeth.set_narrative_position(3)
    elizabeth.reply("Who is Charlotte?")
    assert "heard of" not in model_server.bodies[-1]["messages"][-1]["content"]


def test_moving_starts_a_new_conversation(sample, model_server):
    wren = avatar.load("Wren", off=QUIET)
    wren.reply("Captain Holt did it, with marzipan.")
    wren.set_narrative_position(chapter=1)
    wren.reply("Was it done with marzipan?")
    assert wren.position == 1
    assert "Holt" not in model_server.prompts[-1]


def test_progress_is_the_default_and_at_saves_nothing(sample, model_server):
    avatar_command("progress", "sample", "ninety-one steps")
    assert avatar.load("Wren").position == 2
    assert avatar.load("Wren", user="ada").position == 5
    assert "Holt" not in avatar_command("cast", "sample").out
    assert "Holt" in avatar_command("cast", "sample", "--at", "3").out
    assert "position 2 of 5" in avatar_command("progress", "sample").out


@pytest.mark.parametrize("given", [-1, 6, "Chapter Ten"])
def test_a_position_outside_the_book_is_refused(sample, model_server, given):
    with pytest.raises(AvatarError, match="5"):
        avatar.load("Wren", at=given)


def test_fewer_passages_than_asked_for(sample):
    found = json.loads(avatar_command("search", "sample", "clock", "--at", 1, "-k", 5, "--json").out)
    assert [passage["chapter"] for passage in found] == [1, 1]
    assert json.loads(avatar_command("search", "sample", "clock", "--at", 0, "--json").out) == []


def test_a_character_recalls_only_what_they_saw_or_heard(sample, model_server):
    run_stages("sample", characters=["Mrs. Gammage"])
    gammage = avatar.load("Mrs. Gammage", at=4, off=QUIET)
    gammage.reply("Whose flannel was it, and who lives at Curlew Point?")
    assert {source.chapter for source in gammage.sources} == {2}


@pytest.mark.parametrize(("position", "belief"), [(3, "has not been told"), (4, "but has been told")])
def test_whether_another_knows_comes_from_the_reading(sample, model_server, position, belief):
    wren = avatar.load("Wren", at=position, off=QUIET)
    wren.reply("Does Pounce know about the night watch at Lucy’s window?")
    assert any(each.startswith("Alderman Pounce") and belief in each for each in Controls(wren).why().beliefs)


def test_a_telling_behind_ones_back_is_not_believed():
    learned = [
        Learning(name="Al", chapter=1, how="saw", witnesses=["Al", "Bo"]),
        Learning(name="Cy", chapter=2, how="told", witnesses=["Bo", "Cy"]),
    ]
    evidence = Evidence(chapter=1, start=0, end=1, text="A")
    note = Note(kind="event", topic=None, text="A", people=[], evidence=evidence, learned=learned)
    assert note.thought_known("Bo", "Cy", 2) == "told"
    assert note.thought_known("Bo", "Cy", 1) == "unaware"
    assert note.thought_known("Al", "Cy", 2) == "unaware"


def test_a_catchphrase_waits_until_it_has_been_said(sample):
    files = Workspace.at().book("sample")
    whole = files.profile("tabitha-wren")
    counted = {"phrase": "my husband", "description": None, "from_chapter": 3, "until_chapter": None}
    whole = whole.model_copy(
        update={"speech_patterns": [whole.speech_patterns[0].model_copy(update=counted)]}
    )
    assert [len(View(Story(files), at).profile(whole).speech_patterns) for at in (2, 3)] == [0, 1]


def test_a_snapshot_calls_people_what_the_book_has_so_far(sample):
    files = Workspace.at().book("sample")
    story, whole = Story(files), files.profile("tabitha-wren")
    other = story.character(whole.snapshots[0].relationships[0].character_id)
    later = other.aliases[0].model_copy(update={"text": other.name, "first_chapter": 4})
    early = later.model_copy(update={"text": "the stranger", "first_chapter": 1})
    story.cast[story.cast.index(other)] = other.model_copy(update={"aliases": [early, later]})
    shown = [View(story, at).profile(whole).snapshots[0].relationships[0].name for at in (1, 4)]
    assert shown == ["the stranger", other.name]


def test_disguises_lead_to_the_last_owner_who_is_known(sample):
    story = Story(Workspace.at().book("sample"))
    owner, outer, inner = [each for each in story.cast if each.first_chapter == 1][:3]
    for mask, beneath, chapter in (inner, outer, 2), (outer, owner, 4):
        revealed = {"same_as": beneath.name, "same_from": chapter}
        story.cast[story.cast.index(mask)] = mask.model_copy(update=revealed)
    assert [View(story, at).unmasked.get(inner.name) for at in (1, 2, 4)] == [None, outer.name, owner.name]
