"""The clean text: encodings, Gutenberg's frame, paragraphs, and what printers add."""

import codecs
import textwrap

import pytest
from edition.typesetting import bodies, prose, read, titles, typeset

from avatar.extractors.edition import read_book

LINE = "“Café,” said Zoë—and that’s all."
START = "*** START OF THE PROJECT GUTENBERG EBOOK THE FERRY ***"
END = "*** END OF THE PROJECT GUTENBERG EBOOK THE FERRY ***"
STORY = "CHAPTER I\n\nAda came home.\n\nCHAPTER II\n\nShe left."
HEADER = "The Project Gutenberg eBook of The Ferry, by Ada Wren\n\nYou may copy it."


@pytest.mark.parametrize(
    "data",
    [
        *(LINE.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        LINE.encode("cp1252"),
        f"\x1b[1m{LINE}\x1b[0m".encode(),
        codecs.BOM_UTF16_BE + LINE.encode("utf-16-be"),
        LINE.encode().replace("é".encode(), b"\xe9"),
        LINE.replace("é", "e\u0301").replace("said ", "sa\xadid\xa0").encode() + b"\x1a",
    ],
)
def test_every_spelling_of_a_line_reads_alike(data):
    assert read_book(data, "book.txt").text == LINE + "\n"


def test_a_declared_eight_bit_encoding_is_obeyed():
    text = f"Character set encoding: ISO-8859-2\n\n{START}\n\nIt rained in Łódź.\n\n{END}"
    assert read_book(text.encode("iso-8859-2"), "book.txt").text == "It rained in Łódź.\n"


def test_damaged_characters_are_reported():
    assert "1 characters of book.txt are damaged" in read("The caf\ufffd was shut.").warnings[0]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        (START, END),
        (START.replace("*** ", "***").replace("THE PROJECT", "THIS PROJECT"), END.lower()),
        (START.replace("THE FERRY", "THE\nFERRY\n"), f"End of Project Gutenberg’s The Ferry\n\n{END}"),
        (f"{START}\n\n\nProduced by Owen Pell", f"End of the Project Gutenberg EBook of The Ferry\n\n{END}"),
        (
            "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*",
            "End of The Project Gutenberg Etext",
        ),
        ("*END THE SMALL PRINT! FOR PUBLIC DOMAIN EBOOKS*Ver.02/11/02*END*", END),
    ],
)
def test_headers_of_every_era_are_removed(opening, closing):
    book = read(f"{HEADER}\n\n{opening}\n\n{STORY}\n\n{closing}\n\nThe licence, at length.")
    assert (book.title, book.author, book.text, book.warnings) == ("The Ferry", "Ada Wren", STORY + "\n", [])
    assert book.dropped["header and licence"] > len(HEADER)


def test_a_missing_end_marker_is_reported():
    assert "may be cut off" in read(f"{START}\n\n{STORY}").warnings[0]


def test_a_second_book_in_the_file_is_reported():
    assert "more than one book" in read(f"{START}\n\n{STORY}\n\n{END}\n\n" * 2).warnings[0]


@pytest.mark.parametrize(
    "story",
    [
        "It made a low sound,\nProduced by the water beneath.",
        "Produced by the water beneath, it was a low sound.",
        "“I read that edition on Project Gutenberg,” said Ada.",
        "She had come, by midnight, to the very\nend of the Project Gutenberg shelf, and was tired.",
        "[He laughs.] It was [sic] his way, and [I] knew it.",
        "[1] In the beginning there was a river.",
    ],
)
def test_story_that_looks_like_boilerplate_is_kept(story):
    assert bodies(read(f"{START}\n\n{story}\n\n{END}"))[0].split() == story.split()


@pytest.mark.parametrize(
    ("text", "title", "author"),
    [
        (
            f"{HEADER}\n\nTitle: The Weir\n  A Tale\n\nAuthor: O. Pell\n\n{START}\n{STORY}",
            "The Weir",
            "O. Pell",
        ),
        (f"THE MILL OF ADA'S AUNT\n\nBY\n\nADA WREN\n\n{STORY}", "The Mill of Ada's Aunt", "Ada Wren"),
        (f"The Mill, by Ada Wren\n\n{STORY}", "The Mill", "Ada Wren"),
        (f"Down by the River\n\nby Ada Wren\n\n{STORY}", "Down by the River", "Ada Wren"),
        (f"Saved by Grace\n\nby Ada Wren\n\n{STORY}", "Saved by Grace", "Ada Wren"),
        (STORY, "my book", None),
        ("Ada came home\n\nShe left.", "my book", None),
    ],
)
def test_the_title_comes_from_the_header_or_the_title_page_or_the_file_name(text, title, author):
    book = read(text, filename="shelf/my_book.txt")
    assert (book.title, book.author) == (title, author)


def test_a_file_name_reads_the_same_in_an_ascii_locale():
    assert read(STORY, filename="Café.txt".encode().decode("ascii", "surrogateescape")).title == "Café"


def wrapped(paragraph, indent=""):
    return textwrap.fill(paragraph, 70, initial_indent=indent)


@pytest.mark.parametrize(
    "lay_out",
    [
        lambda paragraphs: "\n\n".join(map(wrapped, paragraphs)),
        lambda paragraphs: "\n".join(paragraphs),
        lambda paragraphs: "\n".join(wrapped(paragraph, "\t") for paragraph in paragraphs),
        lambda paragraphs: "\n".join(wrapped(p, "" if p.isupper() else "  ") for p in paragraphs),
        lambda paragraphs: "\n\n".join(map(wrapped, paragraphs)).replace("\n", "\n\n"),
        lambda paragraphs: "\n \n".join(map(wrapped, paragraphs)).replace("\n", "  \r\r\n"),
    ],
    ids=["blank lines", "one a line", "tabs", "indents", "double-spaced", "padded"],
)
def test_paragraphs_are_the_same_however_they_are_marked(lay_out):
    paragraphs = ["CHAPTER I", *prose(1), "“Yes.”", "“No.”", "CHAPTER II", *prose(2)]
    assert read(lay_out(paragraphs)).text == "\n\n".join(paragraphs) + "\n"


def test_verse_keeps_its_lines_and_prose_does_not():
    verse = "The river runs,\nThe mill wheel turns,\nAnd _nobody_ comes."
    first, second = prose(1, 2)
    text = f"{wrapped(first)}\n\n{textwrap.indent(verse, '    ')}\n\n{wrapped(second)}"
    assert read(text).text == f"{first}\n\n{verse}\n\n{second}\n"


def test_a_heading_is_parted_from_prose_that_touches_it():
    first, second, third, fourth = paragraphs = prose(1, 4)
    book = read("CHAPTER I\n{}\n\n{}\n\n{}\nCHAPTER II\n\n{}".format(*map(wrapped, paragraphs)))
    assert titles(book) == ["CHAPTER I", "CHAPTER II"]
    assert bodies(book) == [f"{first}\n\n{second}\n\n{third}", fourth]


def test_a_heading_that_runs_into_its_text_loses_none_of_it():
    first, second = (f"CHAPTER {number}. {text}" for number, text in enumerate(prose(1, 2), 1))
    book = read(f"{first}\n\n{second}")
    assert (titles(book), bodies(book)) == (["CHAPTER 1", "CHAPTER 2"], [first, second])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("She ran to the mill.\n\n[Illustration: Ada [left] and Owen]\n\nIt was shut.", "illustrations"),
        (
            "She ran to the mill.\n\n[Illustration:\n\n“Run!”\n\n[_Copyright_]]\n\nIt was shut.",
            "illustrations",
        ),
        ("She ran to\n\n[Illustration]\n\nthe mill.\n\nIt was shut.", "illustrations"),
        ("She ran to the mill.\n\n0009m\n\nIt was shut.", "illustrations"),
        ("She ran [Pg 12] to the mill.\n\nIt was[Page xiv] shut.", "page markers"),
        ("She ran to {12} the mill.\n\n{13} It was shut.", "page markers"),
        ("She ran to the mill.[1]\n\n[1] Pulled down since.\n\nIt was shut.", "footnotes"),
        ("She ran to the mill.[A]\n\n[Footnote A: Pulled down.]\n\nIt was shut.", "footnotes"),
        (
            "She ran to the mill.\n\n[Transcriber's note: a page is torn.]\n\nIt was shut.",
            "transcribers' notes",
        ),
        (
            "Transcriber’s Note: spelling is as printed.\n\nShe ran to the mill.\n\nIt was shut.",
            "transcribers' notes",
        ),
    ],
)
def test_apparatus_is_removed_and_counted(text, reason):
    book = read(text)
    assert book.text == "She ran to the mill.\n\nIt was shut.\n"
    assert list(book.dropped) == [reason]


@pytest.mark.parametrize("later", ["", "\n\nHe wrote 1] and 2] on the slate."])
def test_a_caption_that_is_never_closed_swallows_no_story(later):
    story = "\n\n".join(prose(1, 8))
    assert story in read(f"[Illustration: The mill\n\n{story}{later}").text


def test_a_heading_inside_a_picture_is_kept():
    book = read("[Illustration: THE FERRY\n\nChapter I.]\n\nAda came home.\n\nCHAPTER II.\n\nShe left.")
    assert titles(book) == ["Chapter I.", "CHAPTER II."]


def test_running_heads_are_removed_and_the_sentences_rejoined():
    pages = [
        text.replace(" the ", f"\n\n{page} THE FERRY\n\nthe ", 1) for page, text in enumerate(prose(1), 7)
    ]
    assert read("\n\n".join(pages)).text == "\n\n".join(prose(1)) + "\n"


def test_every_character_outside_the_chapters_is_counted():
    text, _ = typeset("THE FERRY ¶ BOOK I ¶ CHAPTER I ¶ STORY ¶ BOOK II ¶ CHAPTER II ¶ STORY ¶ THE END")
    assert read(text).dropped == {
        "front matter": len("THE FERRY") + len("BOOK I"),
        "headings": len("CHAPTER I") + len("CHAPTER II"),
        "matter between chapters": len("BOOK II"),
        "back matter": len("THE END"),
    }


@pytest.mark.parametrize(
    ("sentence", "language"),
    [
        ("Le passeur attendait au bord de la rivière, et personne ne venait. ", "fr"),
        ("Der Fährmann wartete am Ufer, was ihn nicht störte, bis es dunkel war. ", "de"),
        ("사공은 강가에서 오래 기다렸지만 아무도 오지 않았다. ", "ko"),
        ("The ferryman waited by the river, and nobody came. ", "en"),
    ],
)
def test_the_language_is_found(sentence, language):
    assert read(sentence * 20).language == language
