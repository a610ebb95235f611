"""A reading mends the cast and the speakers, and the user's corrections win."""

import pytest
from standins.answers import chapter, person, scene
from standins.scripted import Scripted
from standins.stories import ReadBy, story

from avatar.extractors.dialogue.review import review_doubtful
from avatar.schemas.corrections import Corrections

FIRST = (
    '"Is it late?" asked Miss Hale.\n\n"Not very," said Tongs.\n\n"It is nearly Eve," said Mr. Pell.\n\n'
    '"So it is," said Ada.\n\nThey all waited for Eve.\n\n"I shall go home."'
)
SECOND = '"I am Owen Thrale," said Mr. Pell.\n\n"Indeed," said Garrod.\n\n"Well met," said Thrale.'
CAST = [person("ada", "Ada Hale", "Ada", "Miss Hale"), person("tongs", "Tongs"), person("pell", "Mr. Pell")]
ANSWERS = [
    chapter(cast=CAST, scenes=[scene("Is it late", "ada", "tongs", "pell")]),
    chapter(
        cast=[person("tongs", "Tongs", "Garrod"), person("thrale", "Owen Thrale", "Owen Thrale", "Thrale")],
        scenes=[scene("I am Owen", "tongs", "pell")],
        unmaskings=[{"id": "pell", "is_really": "thrale", "quote": "I am Owen Thrale"}],
    ),
]


@pytest.fixture(scope="module")
def draft():
    return story(FIRST, SECOND)


def model_for(draft):
    """It gives the last line of the first chapter to Tongs."""
    ReadBy(probe := Scripted(), draft)
    number = int(probe.prompts[0].partition("}I shall go")[0].rpartition("{")[2])
    return Scripted(ANSWERS[0] | {"speakers": [{"id": "tongs", "speeches": [number, 99]}]}, ANSWERS[1])


def speakers(dialogue):
    return {line.text.strip(",."): line.speaker for line in dialogue.lines}


def test_people_are_joined_and_nobodies_dropped(draft):
    assert {"Tongs", "Garrod"} <= {*draft.ids}
    book = ReadBy(model_for(draft), draft).book
    assert {*book.ids} == {"Ada Hale", "Tongs", "Mr. Pell"}
    assert speakers(book.dialogue)["Indeed"] == speakers(book.dialogue)["I shall go home"] == "Tongs"


def test_a_true_name_holds_from_the_chapter_that_gives_it(draft):
    book = ReadBy(model_for(draft), draft).book
    aliases = {alias.text: alias.first_chapter for alias in book.cast[book.ids["Mr. Pell"]].aliases}
    assert (aliases["Mr. Pell"], aliases["Owen Thrale"]) == (1, 2)


def test_two_who_have_both_been_met_stay_two_until_the_unmasking():
    draft = story(FIRST, '"I am Pell," said Tongs.\n\n"Yes," said Mr. Pell.')
    unmasking = {"id": "pell", "is_really": "tongs", "quote": "I am Pell"}
    second = chapter(scenes=[scene("I am Pell", "tongs")], unmaskings=[unmasking])
    book = ReadBy(Scripted(ANSWERS[0], second), draft).book
    mask = book.cast[book.ids["Mr. Pell"]]
    assert (mask.same_as, mask.same_from) == ("Tongs", 2)
    assert [speakers(book.dialogue)[line] for line in ("It is nearly Eve", "Yes")] == ["Mr. Pell", "Tongs"]


def test_a_shared_name_means_whom_each_chapter_gives_it_to():
    draft = story(
        '"One," said Miss Hale.\n\n"Two," said Ada.', '"Three," said Miss Hale.\n\n"Four," said Jane.'
    )
    first = chapter(
        cast=[person("jane", "Miss Hale"), person("ada", "Ada")], scenes=[scene("One", "ada", "jane")]
    )
    second = chapter(
        cast=[person("ada", "Ada", "Miss Hale"), person("jane", "Jane Hale", "Jane")],
        scenes=[scene("Three", "ada")],
    )
    said = speakers(ReadBy(Scripted(first, second), draft).book.dialogue)
    assert (said["One"], said["Three"]) == ("Jane Hale", "Ada")


def test_without_review_the_cast_and_speakers_stay(draft):
    book = ReadBy(model_for(draft), draft, review=False).book
    assert book.dialogue.lines == draft.dialogue.lines
    assert "Tongs" in book.scenes[0].present


@pytest.mark.parametrize(
    ("corrections", "line", "speaker"),
    [
        ({"line": [{"chapter": 1, "text": "I shall go", "speaker": "Ada"}]}, "I shall go home", "Ada Hale"),
        ({"split": [{"aliases": ["Garrod"]}]}, "Indeed", "Garrod"),
        ({"merge": [{"names": ["Ada", "Tongs"]}]}, "I shall go home", "Ada Hale"),
        ({"rename": [{"name": "Tongs", "to": "Garrod Ulmish"}]}, "I shall go home", "Garrod Ulmish"),
        ({"name": [{"alias": "Miss Hale", "means": "Tongs"}]}, "Is it late?", "Tongs"),
    ],
)
def test_a_correction_wins(draft, corrections, line, speaker):
    book = ReadBy(model_for(draft), draft, Corrections.model_validate(corrections)).book
    assert speakers(book.dialogue)[line] == speaker


def test_a_book_can_be_reviewed_outside_a_workspace(draft):
    assert speakers(review_doubtful(draft.book, draft.dialogue, model_for(draft)))["Indeed"] == "Tongs"


def test_nobody_is_met_through_another_who_was_described_alike():
    draft = story(
        '"Hush," said the man.\n\n"Why?" said Ada.',
        '"Alms," said the man.\n\n"Here," said Ada.\n\n"Thanks," said the man.',
    )
    first = chapter(cast=[person("ada", "Ada")], scenes=[scene("Hush", "ada")])
    second = chapter(
        cast=[person("beggar", "the beggar", "the man")], scenes=[scene("Alms", "ada", "beggar")]
    )
    book = ReadBy(Scripted(first, second), draft).book
    assert {each.first_chapter for each in book.cast[book.ids["the beggar"]].aliases} == {2}


@pytest.mark.parametrize("first", ["Mam'selle", "the girl reading Rasselas"])
def test_a_name_that_the_book_drops_gives_way_to_the_usual_one(first):
    draft = story(f'"Wait for {first}," said Ada.', '"Here," said Lucie.\n\n' * 11)
    one = chapter(cast=[person("ada", "Ada"), person("her", first)], scenes=[scene("Wait for", "ada")])
    two = chapter(cast=[person("her", "Lucie", "Lucie")], scenes=[scene("Here", "her")])
    assert {*ReadBy(Scripted(one, two), draft).book.ids} == {"Ada", "Lucie"}


def test_a_disguise_of_a_disguise_does_not_lead_to_the_true_name_sooner():
    draft = story(FIRST, '"I am Pell," said Tongs.', '"I am Tongs," said Ada.')
    later = [
        chapter(scenes=[scene("I am", "ada")], unmaskings=[{"id": mask, "is_really": owner, "quote": "I am"}])
        for mask, owner in (("pell", "tongs"), ("tongs", "ada"))
    ]
    cast = ReadBy(Scripted(ANSWERS[0], *later), draft).book.cast.values()
    links = {each.name: (each.same_as, each.same_from) for each in cast if each.same_as}
    assert links == {"Mr. Pell": ("Tongs", 2), "Tongs": ("Ada Hale", 3)}


def test_a_name_that_was_a_places_first_is_no_spoiler():
    draft = story('"We passed Monte Cristo," said Ada.', '"Good day," said Monte Cristo.')
    one = chapter(cast=[person("ada", "Ada")], scenes=[scene("We passed", "ada")])
    two = chapter(cast=[person("count", "Monte Cristo", "Monte Cristo")], scenes=[scene("Good day", "count")])
    book = ReadBy(Scripted(one, two), draft).book
    assert book.cast[book.ids["Monte Cristo"]].first_chapter == 2
    assert [book.names.later_people("I saw Monte Cristo.", at) != [] for at in (0, 1)] == [True, False]
    split = Corrections(split=[{"aliases": ["Monte Cristo"], "name": "the island", "chapters": [1]}])
    corrected = ReadBy(Scripted(one, two), draft, split).book  # one that the reading has made needless
    assert {*corrected.ids} == {*book.ids} and "passed over" in corrected.dialogue.warnings[0]


def test_a_name_borne_by_a_disguise_and_its_owner_is_not_in_doubt():
    draft = story(FIRST + '\n\n"Go," said Owen.', '"I am Pell," said Tongs.\n\n"Yes," said Owen.')
    first = ANSWERS[0] | {"cast": [*CAST[:2], person("pell", "Mr. Pell", "Owen")]}
    unmasking = {"id": "pell", "is_really": "tongs", "quote": "I am Pell"}
    second = chapter(scenes=[scene("I am Pell", "tongs")], unmaskings=[unmasking])
    rename = Corrections(rename=[{"name": "Owen", "to": "Garrod"}])
    assert {"Garrod", "Mr. Pell"} <= {*ReadBy(Scripted(first, second), draft, rename).book.ids}
