"""The reference books, judged by the outside scorer."""

import json
import re
import runpy

import pytest
from edition.typesetting import bodies, read, titles

from avatar.extractors.edition import read_book

# Model-labelled, from each text's own headings.
PDNC_CHAPTERS = {
    "APassageToIndia": 37,
    "ARoomWithAView": 20,
    "AlicesAdventuresInWonderland": 12,
    "AnneOfGreenGables": 38,
    "DaisyMiller": 2,
    "HowardsEnd": 44,
    "MansfieldPark": 48,
    "NightAndDay": 34,
    "NorthangerAbbey": 31,
    "OliverTwist": 53,
    "PrideAndPrejudice": 61,
    "SenseAndSensibility": 50,
    "TheInvisibleMan": 29,
    "ThePictureOfDorianGray": 20,
    "TheSignOfTheFour": 12,
    "TheSportOfTheGods": 18,
    "TheSunAlsoRises": 19,
    "WinnieThePooh": 10,
}


def open_book(path):
    return read_book(path.read_bytes(), path.name)


def test_every_gutenberg_file_splits_as_the_key_says(shared_data, monkeypatch):
    tools, folder = shared_data.parent / "tools", shared_data / "gutenberg"
    monkeypatch.syspath_prepend(tools)
    fault = runpy.run_path(str(tools / "score_structure.py"))["fault"]
    faults = {}
    for key in json.loads((folder / "books.json").read_text(encoding="utf-8")):
        book = open_book(folder / key["file"])
        ends = [body if len(body) < 6000 else body[:3000] + body[-3000:] for body in bodies(book)]
        faults[key["file"]] = fault(key, ends) or book.warnings or "gutenberg" in book.text.lower()
    assert len(faults) >= 24
    assert {name: problem for name, problem in faults.items() if problem} == {}


def test_numbers_that_restart_keep_their_part(shared_data):
    names = titles(open_book(shared_data / "gutenberg" / "1399-0.txt"))
    assert len(set(names)) == len(names) == 239
    assert (names[0], names[-1]) == ("PART ONE, Chapter 1", "PART EIGHT, Chapter 19")


@pytest.mark.parametrize("name", PDNC_CHAPTERS)
def test_the_annotated_novels_keep_their_chapters_and_text(shared_data, name):
    book = open_book(shared_data / "pdnc" / name / "novel_text.txt")
    assert len(book.chapters) == PDNC_CHAPTERS[name]
    assert sum(map(len, bodies(book))) > 0.98 * len(book.text)


@pytest.mark.parametrize("name", ["43-0.txt", "244-8.txt", "1661.txt"])
def test_a_real_book_with_one_paragraph_a_line_has_the_same_chapters(shared_data, name):
    book = open_book(shared_data / "gutenberg" / name)
    lines = re.sub(r"\n+", lambda breaks: "\n" if len(breaks[0]) > 1 else " ", book.text)
    again = read(lines)
    assert titles(again) == titles(book)
    assert [body.split() for body in bodies(again)] == [body.split() for body in bodies(book)]
