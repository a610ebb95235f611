"""HTML and EPUB, files that are no book, and the limits."""

import gzip
import random

import pytest
from edition.typesetting import bodies, epub_files, prose, read, titles, zipped

from avatar.extractors.edition import archive, formats, paragraphs, read_book
from avatar.schemas.errors import AvatarError

DOCUMENTS = ["<h2>Chapter 1</h2><p>Ada came home.</p>", "<h2>Chapter 2</h2><p>She left.</p>"]
EPUB = epub_files(DOCUMENTS)
LOCK = '<encryption><CipherReference URI="book/text/part%200.xhtml"/></encryption>'


def test_html_keeps_the_story_and_drops_the_rest():
    book = read(
        """<!DOCTYPE html><html><head><title>The Ferry</title><meta name="author" content="Ada Wren">
        <style>p { margin: 0 }</style></head><body><script>count()</script><!-- draft -->
        <h2>CHAPTER&nbsp;I.<br>The Mill</h2>
        <p><img alt="A" src="a.png">DA came <i>straight <em>home</em> </i>to the
           caf&eacute;<span class="pagenum">[12]</span>.<a class="fnanchor" href="#n">[1]</a>
        <p class="poem">The river runs,<br>The wheel turns.
        <figure><img src="m.png" alt="A mill"><figcaption>The mill</figcaption></figure>
        <div class="footnote"><p>[1] Pulled down.</p></div>
        <h2>CHAPTER II.<br>The Weir</h2><p>She <b>l</b>eft.</p></body></html>"""
    )
    assert (book.title, book.author) == ("The Ferry", "Ada Wren")
    assert titles(book) == ["CHAPTER I. The Mill", "CHAPTER II. The Weir"]
    assert bodies(book) == [
        "ADA came _straight home_ to the café.\n\nThe river runs,\nThe wheel turns.",
        "She left.",
    ]
    assert {"page markers", "illustrations", "footnotes"} < set(book.dropped)


def test_the_level_of_an_html_heading_gives_its_rank():
    text = "".join(f"<p>{paragraph}</p>" for paragraph in prose(1))
    page = f"<h1>Tales</h1><h2>The Mill</h2>{text}<h3>A Letter</h3>{text}<h2>The Weir</h2>{text}{text}"
    assert titles(read(page)) == ["The Mill", "The Weir"]


def test_html_is_known_below_a_stray_line():
    assert bodies(read(f"Saved copy\n<html>{''.join(DOCUMENTS)}")) == ["Ada came home.", "She left."]


def test_an_epub_is_read_in_its_own_order():
    book = read_book(zipped(EPUB), "download")
    assert (book.title, book.author) == ("The Ferry", "Ada Wren")
    assert bodies(book) == ["Ada came home.", "She left."]


def test_the_documents_of_an_epub_mark_its_stories():
    names = ["The Mill", "THE WEIR", "Eels"]
    documents = [f"<p>{name}</p><p>{'</p><p>'.join(prose(name))}</p>" for name in names]
    assert titles(read_book(zipped(epub_files(documents)), "book.epub")) == names


BAD_FILES = {
    "nothing": (b"", "is empty"),
    "space": (b"\xef\xbb\xbf \r\n", "is empty"),
    "noise": (random.Random(1).randbytes(4000), "is binary"),
    "zeros": (bytes(4000), "no story text"),
    "pdf": (b"%PDF-1.7\n1 0 obj", "is a PDF"),
    "png": (b"\x89PNG\r\n\x1a\n", "is an image"),
    "gzip": (gzip.compress(b"Ada came home."), "is a compressed file"),
    "zip": (zipped({"book.txt": "Ada came home."}), "not an EPUB"),
    "cut epub": (zipped(EPUB)[:-40], "damaged or cut off"),
    "lost document": (zipped({name: EPUB[name] for name in EPUB if "part 1" not in name}), "is missing"),
    "broken package": (zipped({**EPUB, "book/package.opf": "<package"}), "damaged"),
    "drm": (zipped({**EPUB, "META-INF/encryption.xml": LOCK}), "DRM"),
    "error page": (b"<html><title>404 Not Found</title><body><p>Try again.</p></html>", "reports an error"),
    "bare error page": (b"<h1>Service Unavailable</h1>", "reports an error"),
    "long error page": (
        b"<html><title>Error 403</title>" + b"<p>Read our terms.</p>" * 300,
        "reports an error",
    ),
    "blank page": (b"<html><body><script>load()</script></body></html>", "no story text"),
    "licence alone": (b"*** START OF THE PROJECT GUTENBERG EBOOK 1 ***\n", "no story text"),
    "deep html": (b"<html>" + b"<div>" * 5000 + b"Ada came home.", "nests more than"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_file_that_is_no_book_is_refused_by_name(name):
    data, cause = BAD_FILES[name]
    with pytest.raises(AvatarError, match=f"^upload.bin .*{cause}"):
        read_book(data, "upload.bin")


@pytest.mark.parametrize("title", ["The Forbidden Mill", "An Error of Judgement", "Room 404"])
def test_a_short_story_is_not_taken_for_an_error_page(title):
    assert read(f"<html><title>{title}</title><p>Ada came home.</p></html>").title == title


@pytest.mark.parametrize(
    ("module", "limit", "data", "cause"),
    [
        (formats, "MAX_TEXT_BYTES", b"Ada came home.", "larger than"),
        (formats, "MAX_FILE_BYTES", zipped(EPUB), "larger than"),
        (archive, "MAX_TEXT_BYTES", zipped(EPUB), "unpacks to more than"),
        (archive, "MAX_EPUB_DOCUMENTS", zipped(EPUB), "documents"),
        (paragraphs, "MAX_LINES", b"Ada came home.\n\nShe left.", "lines"),
    ],
    ids=["text", "epub", "unpacked", "documents", "lines"],
)
def test_limits_are_enforced(monkeypatch, module, limit, data, cause):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(AvatarError, match=cause):
        read_book(data, "book")


def test_ten_thousand_headings():
    book = read("".join(f"CHAPTER {number}\n\nAda came home.\n\n" for number in range(1, 10_001)))
    assert bodies(book) == ["Ada came home."] * 10_000


def test_one_enormous_paragraph():
    assert bodies(read("and so “Ada came home\n" * 50_000)) == [" ".join(["and so “Ada came home"] * 50_000)]
