"""What the pages draw on, without a browser."""

import shutil
from pathlib import Path

import pytest

import avatar
from avatar.memory.editing import erase_book, erase_turn
from avatar.runtime.persona import Controls
from avatar.schemas.corrections import Merge, Narrator, Rename, Split, parse_corrections
from avatar.schemas.errors import AvatarError
from avatar.schemas.record import Span
from avatar.schemas.user import Who
from avatar.store.corrections import add_correction
from avatar.store.users import UserStore
from avatar.store.users.page_state import PageState, last_book
from avatar.store.users.transcripts import reopen, talks, transcript
from avatar.store.workspace import Workspace
from avatar.story.excerpts import excerpt, without_later_names
from avatar.story.social_graph import network, spoken_lines
from avatar.story.timelines import emotion_timelines, relationship_timelines
from avatar.story.view import Story, View
from avatar.web.ingestion import keep_upload

OWN_NOTES = '# Café: my own notes\r\n[[merge]]\r\nnames = ["Ada", "Mrs. Wren"]  # she marries'


@pytest.fixture(scope="module")
def story(sample_home):
    return Story(Workspace(sample_home).book("sample"))


@pytest.fixture
def files(home):
    book = Workspace(home).book("tide")
    book.corrections.parent.mkdir(parents=True)
    return book


def test_context_stays_inside_the_chapter(story):
    chapter = story.chapters[1]
    first = excerpt(View(story, 2), Span(chapter=2, start=chapter.start, end=chapter.start + 10))
    last = excerpt(View(story, 2), Span(chapter=2, start=chapter.end - 10, end=chapter.end))
    assert (first.before, last.after) == ("", "")
    assert first.after.endswith((".", "”"))
    assert last.before


def test_later_names_are_taken_out_of_a_message(story):
    message = 'It could mean "Josiah Holt" or "Ned Farthing".'
    assert without_later_names(View(story, 2), message) == 'It could mean "…" or "Ned Farthing".'
    assert without_later_names(View(story, 3), message) == message


def test_lines_end_at_the_position(story):
    assert {line.chapter for line in spoken_lines(View(story, 2))} == {1, 2}
    assert spoken_lines(View(story, 2), chapter=3) == []


def test_the_network_grows_with_the_story(story):
    [wren] = story.files.profiled()
    early, late = (network(View(story, position), wren) for position in (1, 5))
    assert early.people[0].character_id == wren
    assert set(early.ties) < set(late.ties)
    assert early.ties["alderman-pounce", wren] < late.ties["alderman-pounce", wren]
    assert len(network(View(story, 5), wren, size=2).ties) == 1


def test_timelines_end_at_the_position(story):
    view = View(story, 2)
    profile = view.profile(story.files.profile(story.files.profiled()[0]))
    assert list(emotion_timelines(profile)["joy"]) == [1, 2]
    assert max(chapter for each in relationship_timelines(view, profile) for chapter in each.stances) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_corrections_are_added_after_the_users_own_text(files, encoding):
    files.corrections.write_bytes(OWN_NOTES.encode(encoding))
    rename = Rename(name="Ada", to='Zoë "the \\ Second"\n[[merge]] 🕰')
    split, narrator = Split(aliases=["Mr. Hale"], chapters=[1, 2]), Narrator(name="Owen", new=True)
    for correction in (rename, split, narrator):
        add_correction(files, correction)
    text = files.corrections.read_bytes().decode()
    assert text.startswith(OWN_NOTES)
    read = parse_corrections(text)
    assert (read.rename, read.split, read.narrator, len(read.merge)) == ([rename], [split], [narrator], 1)


def test_a_second_rename_starts_from_the_first_name(files):
    add_correction(files, Rename(name="the ferryman", to="Silas"))
    add_correction(files, Rename(name="Silas", to="Silas Wren"))
    last = parse_corrections(files.corrections.read_text("utf-8")).rename[-1]
    assert last == Rename(name="the ferryman", to="Silas Wren")


@pytest.mark.parametrize("content", [b"[[merge]\n", b'merge = [{names = ["A", "B"]}]'])
def test_a_file_that_cannot_take_a_correction_is_left_alone(files, content):
    files.corrections.write_bytes(content)
    with pytest.raises(AvatarError, match=r"tide\.toml"):
        add_correction(files, Merge(names=["Ada", "Owen"]))
    assert files.corrections.read_bytes() == content


def test_taking_back_spares_later_edits(files):
    files.corrections.write_bytes(OWN_NOTES.encode())
    add_correction(files, Rename(name="Ada", to="Owen")).take_back()
    assert files.corrections.read_bytes() == OWN_NOTES.encode()

    addition = add_correction(files, Rename(name="Ada", to="Owen"))
    files.corrections.write_bytes(addition.after + b"# later")
    with pytest.raises(AvatarError, match="edited since"):
        addition.take_back()


def test_uploads_of_one_name_do_not_replace_each_other(home):
    paths = {keep_upload(Workspace(home), "../My Book.txt", content) for content in (b"one", b"two")}
    assert paths == {str(path) for path in home.glob("data/raw/uploads/*/my-book.txt")}
    assert len(paths) == 2


def test_a_transcript_is_what_was_said_however_long_and_whatever_has_changed(sample, model_server):
    wren = avatar.load("Wren", at=2)
    session = Controls(wren).session
    store, who, first = session.bookmark.store, session.memory.who, session.conversation
    said = ["I live in Leeds.", "I moved to York.", *(f"Message {number}." for number in range(23))]
    for message in said:
        store.append_turn(first.id, message, "Indeed.")
        session.memory.compact(first, None)
    store.append_turn(first.id, "Who did it?", "", {"notice": "[Withheld]"})
    store.append_turn(first.id, "Overheard.", "")
    store.append_turn(first.id, "To a group.", "", {"company": ["Ned"]})
    wren.new_conversation()
    wren.reply("Good day.")

    later, earlier = talks(store, who)
    assert [turn.user_text for turn in transcript(store, earlier.id)] == [*said, "Who did it?"]
    assert (earlier.opening, earlier.is_open, later.is_open) == ("I live in Leeds.", False, True)
    reopen(store, who, earlier.id)
    assert [each.is_open for each in talks(store, who)] == [False, True]


@pytest.mark.parametrize("release", [1, 2, 3])
def test_an_earlier_store_gains_the_pages_state_and_erasing_reaches_it(home, release):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures" / f"workspace-{release}.zip", home)
    store = UserStore(Workspace(home).users, "default")
    [talk, *_] = talks(store, Who("sample", "tabitha-wren"))
    turn = next(each for each in transcript(store, talk.id) if "Pip" in each.user_text)
    state = PageState(store, "sample")
    state.put("unanswered tabitha-wren", [turn.user_text, "Good day."])
    erase_turn(store, turn.id)
    assert (state.get("unanswered tabitha-wren"), last_book(store)) == (["Good day."], "sample")
    erase_book(store, "sample")
    assert last_book(store) is None
