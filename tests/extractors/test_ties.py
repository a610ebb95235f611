import pytest
from standins.scripted import Scripted
from standins.stories import digested, read, story

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.ties import find_ties
from avatar.extractors.ties.votes import votes_in_text

CAST = (
    '"Good day," said Mr. Owen Pell.\n\n"Good day," said Miss Ada Pell.\n\n'
    '"Good day," said Miss Jane Pell.\n\n"Good day," said Mr. Ned Cole.\n\n"Good day," said Mrs. Hale.'
)


def ties(*chapters, script=None):
    facts = digested(story(*chapters), Scripted(script) if script else None)[0].facts
    return {
        (fact.subject.split()[-2], fact.relation, fact.object.split()[-2]): fact.from_chapter
        for fact in facts
        if fact.kind == "relation" and not fact.until_chapter
    }


@pytest.mark.parametrize(
    "sentence",
    [
        "Ada went out with her sister Jane.",
        "Jane was Ada's elder sister.",
        "Jane, the sister of Ada, was at home.",
        '"My sister Jane is ill," said Ada.',
    ],
)
def test_a_stated_tie_holds_both_ways_from_its_chapter(sentence):
    assert ties(CAST, sentence) == {("Jane", "sister", "Ada"): 2, ("Ada", "sister", "Jane"): 2}


def test_a_wished_for_marriage_is_no_tie():
    assert ties(CAST, "If Ada was Ned's wife, she would be rich.") == {}


def test_a_sisters_father_is_ones_own():
    found = ties(CAST, "Owen was Ada's father.", "Jane was Ada's sister.")
    assert (found["Owen", "father", "Ada"], found["Jane", "daughter", "Owen"]) == (2, 3)


def test_a_note_gives_a_family_tie_only_where_the_text_speaks_of_one():
    script = {"walked": {"facts": ["Ada is Owen's daughter."]}}
    assert ties(CAST, "Ada walked home, and Owen opened the door.", script=script) == {}
    found = ties(CAST, "Ada walked home. A father waits up. Owen opened the door.", script=script)
    assert found["Ada", "daughter", "Owen"] == 2


def test_a_disguise_holds_from_the_chapter_that_reveals_it():
    script = {"false beard": {"outcome": "Ned Cole is really Owen, in a false beard."}}
    found = ties(CAST, "Ned Cole pulled off his false beard, and there stood Owen.", script=script)
    assert found["Ned", "alias", "Owen"] == 2


@pytest.mark.parametrize(
    ("told", "answer", "are_one"),
    [
        ("Ada discovers Ned Cole's true identity as Owen.", "Yes", True),
        ("Ada discovers Ned Cole's true identity as Owen.", "No", False),
        ("Ada suspects Ned Cole of murdering Owen.", "Yes", False),
    ],
)
def test_a_disguise_in_other_words_needs_both_models(told, answer, are_one):
    script = {"Passage": {"facts": [told]}, "same person": {"answer_1": answer}}
    owen, ned = '"Good day," said Mr. Owen Pell. Owen was late.', '"Good day," said Mr. Ned Cole.'
    found = ties(owen, ned, f'"Good day," said Miss Ada Pell. {told}', script=script)
    assert [each for each in found if each[1] == "alias"] == [("Ned", "alias", "Owen")] * are_one


def test_a_narrator_who_looks_on_gets_no_family_from_a_guessed_line():
    talk = '"Sit, Pell," said Mr. Owen Hale.\n\n"Gladly," I said.\n\n"It rains," said Mr. Hale.\n\n'
    kin = '"My brother Hugh is ill."\n\n"Send for him," said Mr. Hale.\n\n"I am here," said Hugh.'
    guessed = story(talk * 2 + kin)
    assert next(line.speaker for line in guessed.dialogue.lines if "brother" in line.text) == "Pell"
    assert not find_ties(guessed, votes_in_text(guessed))
    tagged = story(talk * 2 + kin.replace('ill."', 'ill," I said.'))
    assert "brother" in {fact.relation for fact in find_ties(tagged, votes_in_text(tagged))}


def test_the_model_judges_a_pair_without_their_names():
    model = Scripted({"kissed": {"they_are": "romantically involved"}})
    walk = "Ada walked with Ned Cole by the river on day {}. Ned Cole kissed Ada at the gate."
    facts = digested(story(CAST, *map(walk.format, range(3))), model)[0].facts
    assert {fact.relation for fact in facts if fact.kind == "relation"} == {"sweetheart", "suitor"}
    assert "Ada" not in next(prompt for prompt in model.prompts if "B kissed A" in prompt)


@pytest.mark.parametrize(
    ("earlier", "unmasking", "alias"),
    [
        ("Ned Cole was the ship's cook.", "The cook turned out to be Owen.", ("Ned", "alias", "Owen")),
        ("Ned Cole was the ship's cook.", "Ada saw that the cook posed as Owen.", ("Owen", "alias", "Ned")),
        ("Ned Cole dismissed the ship's cook.", "The cook turned out to be Owen.", None),
        ("Ned Cole was a man of the sea.", "The man turned out to be Owen.", None),
    ],
)
def test_a_disguise_told_by_a_description_goes_to_whom_the_notes_describe_so(earlier, unmasking, alias):
    script = {unmasking: {"summary": earlier, "outcome": unmasking}}
    found = ties(CAST, f"{earlier} {unmasking}", script=script)
    assert [each for each in found if each[1] == "alias"] == [alias] * bool(alias)


@pytest.mark.parametrize(
    ("deed", "are_enemies"),
    [("Ned Cole threatened to kill Owen", True), ("Ned Cole and Owen studied the stolen letter", False)],
)
def test_enemies_need_notes_that_show_a_conflict(deed, are_enemies):
    chapters = [f"{deed} on day {day}." for day in range(1, 12)]
    found = ties(CAST, *chapters, script={" on day": {"they_are": "enemies"}})
    assert (("Ned", "enemy", "Owen") in found) == are_enemies


def test_a_marriage_outweighs_a_guardianship():
    found = ties(CAST, *["Ned Cole was Ada's guardian."] * 3, "Ada married Ned Cole in the spring.")
    assert found == {("Ned", "husband", "Ada"): 5, ("Ada", "wife", "Ned"): 5}


def test_a_married_name_gives_the_marriage_from_its_chapter(shared_data):
    book = read((shared_data / "gutenberg" / "1342-0.txt").read_bytes())
    facts = find_ties(book, votes_in_text(book))
    wives = {each.subject: (each.object, each.from_chapter) for each in facts if each.relation == "wife"}
    assert wives["Charlotte Lucas"][0] == "William Collins"
    assert wives["Charlotte Lucas"][1] >= 26
    assert wives["Mrs. Bennet"][0] == "Mr. Bennet"


def test_two_misses_of_one_surname_are_sisters_once_a_scene_of_theirs_speaks_of_one():
    found = ties(CAST, "Ada and Jane went to the fair.", "Ada and Jane came home. The sisters were tired.")
    assert found == {("Jane", "sister", "Ada"): 3, ("Ada", "sister", "Jane"): 3}


def test_what_one_secretly_feels_makes_no_tie():
    chapter = (
        '"Good day," said Ada.\n\n"Good day," said Mr. Owen.\n\n'
        "Mr. Owen secretly thought her very pretty, and wished that he dared to say so."
    )
    script = {
        "Passage": {"summary": "Mr. Owen secretly thinks Ada pretty.", "thinks": ["Mr. Owen"]},
        "thinks A pretty": {"they_are": "romantically involved"},
    }
    knowledge, _, _ = digested(story(*[chapter] * 5), Scripted(script))
    assert len([note for row in knowledge.rows for note in row.notes if len(note.people) == 2]) == 5
    assert [fact for fact in knowledge.facts if fact.kind == "relation"] == []


def test_a_speech_tag_gives_a_tie_to_the_one_spoken_to_just_before():
    talk = '"Sit down, Jane," said Mr. Ned Cole.\n\n"She is tired, Ned Cole," said her father.'
    book = story(CAST, talk)
    lines = [
        each.model_copy(update={"speaker_id": "owen-pell", "confidence": 0.9, "addressees": []})
        if each is book.dialogue.lines[-1]
        else each
        for each in book.dialogue.lines
    ]
    book = AnnotatedBook(book.book, book.dialogue.model_copy(update={"lines": lines}), book.scenes)
    assert ("Owen Pell", "father", "Jane Pell") in {
        (each.subject, each.relation, each.object) for each in find_ties(book, votes_in_text(book))
    }


def test_talk_of_a_couples_daughters_gives_their_namesakes_but_not_their_maid():
    wed = 'Mrs. Pell was Owen\'s wife.\n\n"Good day," said Mrs. Pell.\n\n"Good day," said Betty.'
    scene = '{} scolded {} daughters. Ada and Jane sat still.\n\n"Tea is ready," said Betty.'
    his, hers = scene.format("Owen", "his"), scene.format("Mrs. Pell", "her")
    assert ("Ada", "daughter", "Owen") not in ties(CAST, wed, his)
    facts = digested(story(CAST, wed, his, *[hers] * 4), None)[0].facts
    children = {each.subject: each.from_chapter for each in facts if each.relation == "daughter"}
    assert children == {"Ada Pell": 4, "Jane Pell": 4}


@pytest.mark.parametrize(("title", "are_siblings"), [("", True), ("Miss ", False)])
def test_only_a_miss_must_bear_her_brothers_surname(title, are_siblings):
    met = f'"Good day," said {title}Vera Petrovna.\n\nVera Petrovna took off her gloves.'
    found = ties(CAST, met, "Vera was Ned's sister.")
    assert (("Vera", "sister", "Ned") in found) == are_siblings


def test_a_household_is_known_from_the_chapters_that_show_it(shared_data):
    book = read((shared_data / "gutenberg" / "1342-0.txt").read_bytes())
    facts = find_ties(book, votes_in_text(book))
    family = {each.subject for each in facts if each.object == "Elizabeth Bennet" and each.from_chapter <= 3}
    assert family == {"Mr. Bennet", "Mrs. Bennet", "Jane Bennet", "Kitty", "Lydia Bennet"}
