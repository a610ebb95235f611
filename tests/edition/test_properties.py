import re
import tomllib
from pathlib import Path

from edition.soundness import share_read
from edition.typesetting import bodies, epub_files, read, titles, typeset, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from avatar.extractors.edition import read_book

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


def test_any_jumble_of_headings_gives_sound_chapters():
    texts = JUMBLES.map(lambda jumble: "".join(piece + "\n" * gap for piece, gap in jumble).encode())
    assert share_read(texts, 260) > 0.5
    assert share_read(texts, 140, heading="CHAPTER|THE") > 0.2


def test_any_bytes_give_a_book_or_a_refusal():
    starts, rests = st.sampled_from([b"", b"<html>", b"\xff\xfe"]), st.binary() | st.text().map(str.encode)
    assert 0 < share_read(st.builds(bytes.__add__, starts, rests), 50) < 1


def test_a_damaged_epub_gives_a_book_or_a_refusal():
    whole = zipped(epub_files(["<h2>Chapter 1</h2><p>Ada came home.</p>"]))

    def damaged(place, byte):
        return whole[:place] + byte + whole[place + 1 :]

    files = st.builds(damaged, st.integers(0, len(whole) - 1), st.binary(min_size=1, max_size=1))
    assert 0 < share_read(files, 200) < 1
