"""What Word and PDF draw rather than write."""

import io
import textwrap
from itertools import zip_longest

import pypdf
import pytest
from edition.typesetting import NUMBERING, bodies, docx, in_forms, pdf, prose, titles
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf.generic import NameObject, StreamObject

from avatar.extractors.edition import pdf as pdf_reader
from avatar.extractors.edition import read_book
from avatar.schemas.errors import AvatarError

NAMES = ["The mill by night", "The weir", "Eels and other fish"]
BODIES = ["\n\n".join(prose(name)) for name in NAMES]
NEW_PAGE = '<w:r><w:br w:type="page"/></w:r>'


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def manuscript(above):
    return [each for name in NAMES for each in [*above(name), *(("P", text) for text in prose(name))]]


def lines_of(width):
    lines = []
    for number, name in enumerate(NAMES, 1):
        lines += ["", "", f"Chapter {number}"]
        lines += [
            line for each in prose(name) for line in ["", *textwrap.wrap(each, width, break_on_hyphens=False)]
        ]
    return lines[2:]


def test_a_page_break_parts_a_heading_from_the_text_but_not_a_sentence():
    first = run("It was the") + NEW_PAGE + run("end.") + NEW_PAGE + run("CHAPTER TWO")
    last = run("She left.") + run(" Cut this.", "<w:vanish/>")
    book = read_book(docx([("P", "CHAPTER ONE"), ("P", first), ("P", last)]), "a.docx")
    assert (titles(book), bodies(book)) == (["CHAPTER ONE", "CHAPTER TWO"], ["It was the end.", "She left."])


@pytest.mark.parametrize("space", [[("P", "")] * 2, [("P", NEW_PAGE)]])
def test_blank_paragraphs_and_new_pages_set_titles_apart(space):
    book = read_book(docx(manuscript(lambda name: [*space, ("P", name)])), "a.docx")
    assert (titles(book), bodies(book)) == (NAMES, BODIES)


@pytest.mark.parametrize("is_titled", [True, False])
def test_headings_that_word_numbers(is_titled):
    book = read_book(docx(manuscript(lambda name: [("H", name * is_titled)]), NUMBERING), "a.docx")
    numbers = zip(["I", "II", "III"], NAMES, strict=True)
    assert titles(book) == [f"Chapter {number} {name * is_titled}".strip() for number, name in numbers]
    assert bodies(book) == BODIES


def test_text_inside_forms():
    lines = lines_of(60)
    plain = pdf([lines[start : start + 40] for start in range(0, len(lines), 40)])
    assert read_book(in_forms(plain, depth=2), "a.pdf") == read_book(plain, "a.pdf")


def test_forms_that_multiply_are_refused(monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_TEXT_BYTES", 100_000)
    with pytest.raises(AvatarError, match="unpacks to more than"):
        read_book(in_forms(pdf([["Ada came home."]]), depth=12, copies=9), "a.pdf")


@settings(max_examples=25)
@given(st.integers(20, 55), st.integers(32, 42))
def test_two_columns_are_read_in_order(height, width):
    lines = lines_of(width)
    columns = [lines[start : start + height] for start in range(0, len(lines), height)]
    pages = [
        [
            f"{'THE FERRY':>70}",
            "",
            *(f"{one:{width + 4}}{other}".rstrip() for one, other in zip_longest(left, right, fillvalue="")),
            "",
            str(number),
        ]
        for number, (left, right) in enumerate(zip_longest(columns[::2], columns[1::2], fillvalue=[]), 1)
    ]
    pages = [["The Ferry"], *pages]
    book = read_book(pdf(pages), "book")
    assert [body.split() for body in bodies(book)] == [body.split() for body in BODIES]


def test_a_table_is_read_across():
    rows = [
        f"{name:30}{price} pence the pound"
        for name, price in zip(["Eels", "Pike", "Tench", "Roach", "Dace"], range(5), strict=True)
    ]
    assert "Pike 1 pence" in read_book(pdf([["Ada read the list.", "", *rows]]), "a.pdf").text


@pytest.mark.parametrize(("mark", "label"), [("", ""), ("^", ""), ("^", "^")])
def test_a_pages_footnotes_are_left_out(mark, label):
    first = [
        "Chapter 1",
        "",
        f"Ada came home by the weir.{mark}1 She sat down by the",
        f"fire with the eels{mark}2 and thought of all the",
    ]
    notes = ["", f"{label}1 The miller built it, and he", "drowned there.", f"{label}2 They were stolen."]
    book = read_book(pdf([first + notes, ["things that she had seen in 12 days."]]), "a.pdf")
    wanted = "Ada came home by the weir. She sat down by the fire with the eels and thought of all the things"
    assert bodies(book) == [f"{wanted} that she had seen in 12 days."]


def test_a_font_that_unpacks_without_end_is_refused(monkeypatch):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pdf([["Ada came home, and she sat down."]])))
    (table := StreamObject()).set_data(b" " * 50_000)
    writer.pages[0]["/Resources"]["/Font"]["/F"][NameObject("/ToUnicode")] = writer._add_object(
        table.flate_encode()
    )
    writer.write(buffer := io.BytesIO())
    monkeypatch.setattr(pdf_reader, "MAX_FILE_BYTES", 10_000)
    with pytest.raises(AvatarError, match="unpacks to more than"):
        read_book(buffer.getvalue(), "a.pdf")
