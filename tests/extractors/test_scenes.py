"""Who is in a scene, and who tells it."""

import pytest
from standins.stories import story

# Enough for a scene, with nobody in it.
WEATHER = "The rain fell on the roofs of the town, and the gutters ran with it. " * 10
TALK = (
    '"Good day, Ada," said Owen.\n\n"Good day, Owen," said Ada.\n\n"It is cold," said Owen.\n\n'
    '"So it is, Silas," said Ada.\n\n"Bitter," said Silas.\n\n'
)
HER_STORY = TALK + "\n\n".join(["Ada walked by the river."] * 6)
FIRST_SCENE = f"Ada sat down. {WEATHER}\n\n* * *\n\n"


def last_company(*chapters):
    return story(*chapters).scenes[-1].present


def test_the_one_whose_story_it_is_need_only_be_named():
    named = "To Ada it seemed that the evening would never end."
    chapter = f'{FIRST_SCENE}"Tea?" said Owen. {named} {WEATHER}'
    assert last_company(HER_STORY, chapter) == ["Ada", "Owen"]


def test_they_stay_on_in_their_own_thoughts():
    assert last_company(HER_STORY, f"{FIRST_SCENE}She was tired. {WEATHER}") == ["Ada"]


def test_they_miss_what_is_told_of_others():
    chapter = f"{FIRST_SCENE}Owen was a careful man. Owen hoped to marry money. {WEATHER}"
    assert last_company(HER_STORY, chapter) == ["Owen"]


def test_they_miss_what_others_say_without_them():
    apart = f'{FIRST_SCENE}{WEATHER}\n\n"Where is Ada?" said Owen.\n\n"Out," said Silas.'
    assert last_company(HER_STORY, apart) == ["Owen", "Silas"]


@pytest.mark.parametrize(
    "thought",
    ["Silas had promised to write. Silas had forgotten.", "Silas was a rogue. Silas was a liar too."],
)
def test_someone_who_is_only_thought_of_is_not_there(thought):
    assert last_company(HER_STORY, f"Ada sat by the fire. {thought}") == ["Ada"]


def test_a_tale_that_runs_over_a_chapter_keeps_its_listeners():
    assert {"Ada", "Owen"} <= set(last_company(TALK, '"It began at sea.\n\n"And there it ended."'))


def test_each_diarist_tells_their_own_part_of_a_chapter():
    entry = "I walked out in the rain, and I was glad of my coat. " * 15
    diaries = f"Ada Hale's Journal.\n\nI lost my key. {entry}\n\nOwen Pell's Diary.\n\nI found a key. {entry}"
    met = '"Good day, Ada," said Owen Pell.\n\n"Good day, Owen," said Ada Hale.'
    reading = story(met, diaries)
    scenes = [(scene.narrator, scene.present) for scene in reading.scenes if scene.chapter == 2]
    assert scenes == [("Ada Hale", ["Ada Hale"]), ("Owen Pell", ["Owen Pell"])]
    owners = {each.text: each.owner for each in reading.sentences}
    assert (owners["I lost my key."], owners["I found a key."]) == ("ada-hale", "owen-pell")


def given_to(name, *chapters):
    book = story(*chapters)
    return " ".join(book.text[a:b] for scene in book.scenes for a, b in scene.open_to(name))


def test_what_a_narrator_feels_is_kept_from_their_companion():
    talk = '"Come along, Ned," said Owen.\n\n"Gladly," said I.\n\nOwen walked ahead. Owen took the lamp.\n\n'
    chapter = talk * 4 + "To me Owen seemed a dreadful man."
    assert "dreadful" in given_to("Ned", chapter)
    assert "dreadful" not in given_to("Owen", chapter)
    assert "Gladly" in given_to("Owen", chapter)


@pytest.mark.parametrize(
    "thought",
    [
        "Mr. Hale looked at the fire. He had a dreadful secret.",
        "Miss Pell smiled, and Mr. Hale felt a dreadful pang.",
        "Miss Pell smiled, but he knew the dreadful truth.",
        "It was a dreadful thing to be so much in debt.",
        '"What a dreadful bore she is," thought Mr. Hale.',
        '"It is late. What a dreadful bore," said Mr. Hale to himself.',
        '"Do stay," said Mr. Hale, with a dreadful wish that she would go.',
    ],
)
def test_nobody_is_given_anothers_thought_in_a_chapter_that_is_not_read(thought):
    talk = '"Good day," said Mr. Hale.\n\n"Good day," said Miss Pell. She was glad of the fire.\n\n'
    given = given_to("Miss Pell", talk * 3 + thought)
    assert "dreadful" not in given
    assert "glad of the fire" in given


GOSSIP = (
    '"Ada has been very foolish about the ferry, and everybody in the town says so, and I cannot think what '
    'will become of her when the money is gone," said Owen.\n\n"She has, and I told her as much at the fair '
    'last spring, when she would not hear a word against it from me or from anybody else," said Silas.\n\n'
)


def hidden_from_ada(chapter):
    book = story(chapter)
    asides = (each for scene in book.scenes for each in scene.private if each.behind == "Ada")
    return " ".join(book.text[each.start : each.end] for each in asides)


def test_talk_of_someone_is_to_their_face_if_they_are_then_spoken_to():
    assert "foolish" in hidden_from_ada(TALK + GOSSIP)
    assert hidden_from_ada(f'{TALK}{GOSSIP}"You must sell it, Ada," said Owen.') == ""


def test_narration_that_leads_into_talk_behind_the_back_is_hidden_too():
    assert "abuse" in hidden_from_ada(f"{TALK}Owen could not resist some abuse of Ada.\n\n{GOSSIP}")
