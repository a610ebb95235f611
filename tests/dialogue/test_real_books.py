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
