"""Tables of contents, notes, DOCX, PDF and Markdown."""

import importlib.util
import json
import textwrap

import pytest
from edition.soundness import share_read
from edition.typesetting import bodies, docx, epub_files, pdf, prose, read, titles, zipped
from hypothesis import given
from hypothesis import strategies as st

import avatar
from avatar.extractors.edition import archive, read_book
from avatar.extractors.edition import pdf as pdf_reader
from avatar.schemas.errors import AvatarError

NAMES = ["The Mill", "The Weir", "Eels"]
HTML = {name: "".join(f"<p>{each}</p>" for each in prose(name)) for name in NAMES}
BODIES = ["\n\n".join(prose(name)) for name in NAMES]


def entry(label, place, inner=""):
    return f'<li><a href="text/part%20{place}">{label}</a>' + f"<ol>{inner}</ol>" * bool(inner) + "</li>"


def paged(chapters, height):
    lines = []
    for number, paragraphs in enumerate(chapters, 1):
        lines += ["", "", f"Chapter {number}"]
        lines += [line for each in paragraphs for line in ["", *textwrap.wrap(each, 60)]]
    pages = [lines[start : start + height] for start in range(2, len(lines), height)]
    return [["The Ferry"], *(["THE FERRY", "", *page, "", f"- {n} -"] for n, page in enumerate(pages, 1))]


@pytest.mark.parametrize("folder", ["cases", "cases/reported"])
def test_the_reference_cases(shared_data, home, folder):
    spec = importlib.util.spec_from_file_location(
        "score_cases", shared_data.parent / "tools" / "score_cases.py"
    )
    spec.loader.exec_module(scorer := importlib.util.module_from_spec(spec))
    for case in json.loads((shared_data / folder / "cases.json").read_bytes()):
        book = avatar.ingest(shared_data / folder / case["file"], until="dialogues")
        assert scorer.faults(case, home / "data" / "processed" / book) == [], case["file"]


def test_an_epubs_contents_name_chapters_within_a_document():
    document = "".join(
        f'<a id="c{n}"></a>{HTML[name]}<h3>A Letter</h3><p>It was short.</p>' for n, name in enumerate(NAMES)
    )
    inner = "".join(entry(name, f"1.xhtml#c{n}") for n, name in enumerate(NAMES))
    contents = (
        entry("Cover", "0.xhtml")
        + entry("Part One", "1.xhtml#c0", inner)
        + entry("About the Author", "2.xhtml")
    )
    files = epub_files(["<p>A picture of a ferry.</p>", document, "<p>She lives by a river.</p>"], contents)
    book = read_book(zipped(files), "book.epub")
    assert titles(book) == NAMES and all(body.endswith("It was short.") for body in bodies(book))
    assert any("She lives" in each.opening for each in book.left_out)


def test_contents_that_list_only_parts_give_way_to_numbered_chapters():
    parts = [
        f"<h1>Book {n}</h1>"
        + "".join(f"<h2>Chapter {3 * n + k - 2}</h2>{HTML[name]}" for k, name in enumerate(NAMES))
        for n in (1, 2)
    ]
    book = read_book(
        zipped(epub_files(parts, entry("Book 1", "0.xhtml") + entry("Book 2", "1.xhtml"))), "book.epub"
    )
    assert bodies(book) == BODIES * 2


@pytest.mark.parametrize(
    ("marked", "note"),
    [
        ('<a href="#n"><sup>1</sup></a>', '<ol><li id="n"><p>The miller did it.</p></li></ol>'),
        ('<a id="r" href="#n">[1]</a>', '<p><a id="n" href="#r">[1]</a> The miller did it.</p>'),
        ("<sup>1</sup>", "<p><sup>1</sup> The miller did it.</p>"),
        ("¹", "<p>¹ The miller did it.</p>"),
        ("", "<p>Chapter End Notes</p><blockquote><p>The miller did it.</p></blockquote>"),
        ("", "<p>A/N: The miller did it.</p>"),
    ],
)
def test_notes_are_left_out_and_listed(marked, note):
    book = read(
        f"<h2>Chapter 1</h2><p>Ada came home.{marked} It was the 2<sup>nd</sup><![CDATA[ <day>.]]></p>{note}"
    )
    assert bodies(book) == ["Ada came home. It was the 2nd <day>."]
    assert any("miller" in each.opening for each in book.left_out)


def test_a_word_document():
    noted = '<w:r><w:t>Ada came home.</w:t></w:r><w:r><w:footnoteReference w:id="1"/></w:r>'
    paragraphs = [each for name in NAMES for each in [("H", name), *(("P", text) for text in prose(name))]]
    book = read_book(
        docx([*paragraphs, ("P", noted)], {"docProps/core.xml": "<p><title>The Ferry</title></p>"}), "a.docx"
    )
    assert (book.title, titles(book)) == ("The Ferry", NAMES)
    assert bodies(book) == [*BODIES[:2], BODIES[2] + "\n\nAda came home."]


@given(st.integers(8, 45), st.booleans())
def test_pages_change_no_word_wherever_they_break(height, as_pdf):
    pages = paged([prose(name) for name in NAMES], height)
    book = read_book(pdf(pages) if as_pdf else "\f".join(map("\n".join, pages)).encode(), "book")
    assert [body.split() for body in bodies(book)] == [body.split() for body in BODIES]


def test_a_book_printed_from_a_browser():
    pages = [
        [
            *("1/2/26, 2:10 PM   The Ferry", "", f"Ada saw {name}.", name.upper(), ""),
            *(line for each in prose(name) for line in [*textwrap.wrap(each, 90), ""]),
            f"https://books.test/the-ferry.html   {number}/3",
        ]
        for number, name in enumerate(NAMES, 1)
    ]
    book = read("\f".join(map("\n".join, pages)))
    assert titles(book)[-3:] == [name.upper() for name in NAMES]
    assert "books.test" not in book.text and "PM" not in book.text


def test_a_word_broken_at_the_end_of_a_line_is_mended():
    assert bodies(
        read("She sat on the win-\ndow seat with her well-\nworn book, worn\fas well as the window was.")
    ) == ["She sat on the window seat with her well-worn book, worn as well as the window was."]


def test_markdown_front_matter():
    book = read(
        '---\ntitle: "Ferry: A Tale"\nauthor: [Ada Wren]\n---\n\n'
        "# Chapter 1\n\nAda came.\n\n# Chapter 2\n\nShe left."
    )
    assert (book.title, book.author, bodies(book)) == (
        "Ferry: A Tale",
        "Ada Wren",
        ["Ada came.", "She left."],
    )


PDF = pdf(paged([prose(1)], 30))
DOCX = docx([("H", "Chapter 1"), ("P", "Ada came home.")])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf([[], [], []]), "probably a scan"),
        (pdf([["Ada came home, and she sat down."]], "secret"), "password or DRM"),
        (docx([], {"word/media/1.png": "picture"}), "as a scan does"),
        (docx([("P", "<w:r>" * 220 + "</w:r>" * 220)]), "nests more than"),
        (docx([], {"word/x.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}), "DOCTYPE"),
        (bytes(60) + b"BOOKMOBI", "Kindle"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(data, cause):
    with pytest.raises(AvatarError, match=cause):
        read_book(data, "book")


@pytest.mark.parametrize(
    ("module", "limit", "data"),
    [(pdf_reader, "MAX_PAGES", PDF), (pdf_reader, "MAX_TEXT_BYTES", PDF), (archive, "MAX_TEXT_BYTES", DOCX)],
    ids=["pages", "pdf", "docx"],
)
def test_limits_are_enforced(monkeypatch, module, limit, data):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(AvatarError, match="more than"):
        read_book(data, "book")


@pytest.mark.parametrize("whole", [PDF, DOCX], ids=["pdf", "docx"])
def test_a_damaged_file_is_read_or_refused(whole):
    def damaged(place, noise, cut):
        return whole[:place] + noise + whole[place + cut :]

    files = st.builds(damaged, st.integers(8, len(whole)), st.binary(max_size=8), st.integers(0, 40))
    assert 0 < share_read(files, 50) < 1
