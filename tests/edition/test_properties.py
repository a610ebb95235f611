import contextlib
import re
import tomllib
from pathlib import Path

from edition.typesetting import bodies, epub_files, read, titles, typeset, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from avatar.extractors.edition import read_book
from avatar.schemas.errors import AvatarError

LAYOUTS = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text(encoding="utf-8"))
QUOTE_STYLES = ["“”", '""', "‘’", "''", "«»"]
PIECES = [
    *("CHAPTER I", "CHAPTER II", "Chapter 3. The Sea", "I", "II", "1. Oars", "2. Rope", "BOOK I", "PART TWO"),
    *("CONTENTS", "PREFACE", "PROLOGUE", "EPILOGUE", "NOTES", "APPENDIX", "THE END", "THE MILL", "The Weir"),
    *(
        "by Ada Wren",
        "[Illustration:",
        "]",
        "* * *",
        "_",
        "Ada came home.",
        "“No!”",
        "and so on",
        "CHAPTER THE LAST",
    ),
    "It rained on the mill all day. " * 50,
]
JUMBLES = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([1, 2, 2, 2, 3, 5])), max_size=25)


def outline(book):
    return [re.findall(r"\w+|\n\n", text) for text in titles(book) + bodies(book)]


@settings(max_examples=200)
@given(
    name=st.sampled_from(list(LAYOUTS)),
    width=st.integers(35, 130),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quotes=st.sampled_from(QUOTE_STYLES),
)
def test_wrapping_encoding_line_ends_and_quotation_marks_change_no_chapter(
    name, width, encoding, line_end, quotes
):
    original, _ = typeset(LAYOUTS[name]["text"])
    text, _ = typeset(LAYOUTS[name]["text"], width)
    data = text.translate(str.maketrans("“”", quotes)).replace("\n", line_end).encode(encoding)
    assert outline(read_book(data, "book.txt")) == outline(read(original))


def check_is_well_formed_or_refused(data, heading=None):
    with contextlib.suppress(AvatarError):
        book = read_book(data, "book", heading)
        assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f]|\n\n\n|^\s| \n", book.text)
        assert [chapter.chapter for chapter in book.chapters] == list(range(1, len(book.chapters) + 1))
        edges = [edge for chapter in book.chapters for edge in (chapter.start, chapter.end)]
        assert edges == sorted(set(edges)) != []
        assert all(text and text == text.strip() for text in titles(book) + bodies(book))


@settings(max_examples=400)
@given(JUMBLES, st.sampled_from([None, None, "CHAPTER|THE"]))
def test_any_jumble_of_headings_gives_sound_chapters(jumble, heading):
    check_is_well_formed_or_refused("".join(piece + "\n" * gap for piece, gap in jumble).encode(), heading)


@given(st.sampled_from([b"", b"<html>", b"\xff\xfe"]), st.binary() | st.text().map(str.encode))
def test_any_bytes_give_a_book_or_a_refusal(start, rest):
    check_is_well_formed_or_refused(start + rest)


@settings(max_examples=200)
@given(st.integers(0, 2000), st.integers(0, 255))
def test_a_damaged_epub_gives_a_book_or_a_refusal(place, byte):
    data = bytearray(zipped(epub_files(["<h2>Chapter 1</h2><p>Ada came home.</p>"])))
    data[place % len(data)] = byte
    check_is_well_formed_or_refused(bytes(data))
