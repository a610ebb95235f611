import re

import pytest

from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.edition import read_book


def read_file(path):
    return read_dialogue(read_book(path.read_bytes(), path.name))


@pytest.fixture(scope="module", params=["pg1661.txt", "1661.txt", "advsh10.txt"])
def adventures(request, shared_data):
    return read_file(shared_data / "gutenberg" / request.param)


def test_holmes_speaks_most_and_watson_narrates(adventures):
    assert len(adventures.lines) >= 2187
    assert [one.name for one in adventures.characters[:2]] == ["Sherlock Holmes", "Dr. Watson"]
    assert [one.narrates for one in adventures.characters if one.is_narrator] == [list(range(1, 13))]


def test_a_stranger_is_who_he_says_he_is_and_never_the_narrator(adventures):
    assert "Dr. Watson" not in {line.speaker for line in adventures.lines if line.method == "pronoun tag"}
    told = [line.speaker for line in adventures.lines if line.text.startswith("My uncle Elias emigrated")]
    assert told == ["John Openshaw"]


def test_lines_that_call_watson_by_name_are_mostly_holmes(adventures):
    calling = [
        line.speaker for line in adventures.lines if re.search(r", (my dear )?Watson[,.?!]", line.text)
    ]
    assert calling.count("Sherlock Holmes") >= 0.95 * len(calling) > 40


def test_the_bennets_are_told_apart(shared_data):
    cast = read_file(shared_data / "gutenberg" / "pg1342.txt").characters
    assert cast[0].name == "Elizabeth Bennet"
    assert {"Elizabeth", "Lizzy", "Eliza"} <= {alias.text for alias in cast[0].aliases}
    assert {"Mr. Bennet", "Mrs. Bennet", "Jane Bennet", "Lydia Bennet", "Mr. Darcy"} <= {
        one.name for one in cast
    }
    assert not {"Longbourn", "Netherfield", "Pemberley", "London"} & {one.name for one in cast}


def bearers(dialogue, alias):
    return {
        one.name: each.first_chapter
        for one in dialogue.characters
        for each in one.aliases
        if each.text == alias
    }


def test_the_other_names_in_pride_and_prejudice(shared_data):
    dialogue = read_file(shared_data / "gutenberg" / "1342-0.txt")
    assert {"Jane Bennet", "Elizabeth Bennet"} <= set(bearers(dialogue, "Miss Bennet"))
    expected = {
        "Catherine": {"Kitty": 3},
        "Charles": {"Mr. Bingley": 8},
        "Louisa": {"Mrs. Hurst": 7},
        "Miss Lizzy": {"Elizabeth Bennet": 20},
        "Mrs. Collins": {"Charlotte Lucas": 28},
        "Lydia Wickham": {"Lydia Bennet": 47},
        "June Kitty": {},
    }
    assert {alias: bearers(dialogue, alias) for alias in expected} == expected


def test_miss_lucas_is_charlotte_in_the_first_six_chapters(shared_data):
    book = read_book((shared_data / "gutenberg" / "1342-0.txt").read_bytes(), "book.txt")
    dialogue = read_dialogue(book.model_copy(update={"chapters": book.chapters[:6]}))
    assert set(bearers(dialogue, "Miss Lucas")) == set(bearers(dialogue, "Charlotte")) == {"Charlotte Lucas"}


def test_the_people_of_frankenstein(shared_data):
    cast = {one.name: one for one in read_file(shared_data / "gutenberg" / "84-0.txt").characters}
    assert cast["the creature"].narrates == [15, 16, 17, 18, 19, 20]
    assert {"the dæmon", "the fiend", "the monster"} <= {alias.text for alias in cast["the creature"].aliases}
    assert cast["Victor's father"].lines > 13 and "De Lacey" in cast
    assert cast["Sir Isaac Newton"].lines == cast["Safie"].lines == 0


def test_an_address_in_initials_is_no_new_person(shared_data):
    cast = read_file(shared_data / "gutenberg" / "43-0.txt").characters
    assert [one.name for one in cast if "Utterson" in one.name] == ["Mr. Utterson"]
