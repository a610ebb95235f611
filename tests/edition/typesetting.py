"""Made-up prose, and a shorthand for laying it out as a book."""

import io
import random
import re
import textwrap
import zipfile
from html import escape

import pypdf
from pypdf.generic import ContentStream, DictionaryObject, NameObject, StreamObject

from avatar.extractors.edition import read_book

PEOPLE = ["Ada", "Owen", "the ferryman", "her brother", "Mrs. Marsh", "the old carrier"]
DEEDS = ["walked down to", "looked back at", "had said nothing of", "waited beside", "was not fond of"]
PLACES = ["the mill", "the half-built bridge", "the orchard wall", "a cart of turnips", "the café door"]
TIMES = ["until the rain stopped", "before it was light", "as the bell rang", "with a heavy heart"]


def prose(seed, paragraphs=6):
    """Paragraphs of about 400 characters, narration and speech by turns."""
    chance = random.Random(seed)

    def sentence():
        words = " ".join(chance.choice(choices) for choices in (PEOPLE, DEEDS, PLACES, TIMES))
        return words[0].upper() + words[1:]

    def paragraph(number):
        text = " ".join(f"{sentence()}." for _ in range(6))
        return f"“{sentence()},” said Zoë. {text}" if number % 2 else text

    return [paragraph(number) for number in range(paragraphs)]


def typeset(shorthand, width=70):
    """A book's text, and the paragraphs that each of its chapters should hold.

    ¶ is a blank line and / a line break. STORY is prose that opens a chapter, MORE continues that
    chapter, and ESSAY belongs to none. A number after any of them counts the paragraphs.
    """
    chapters, pieces = [], []
    for seed, piece in enumerate(re.split(r" ?(¶+) ?", " ".join(shorthand.split()))):
        if piece.startswith("¶"):
            pieces.append("\n" * (len(piece) + 1))
        elif match := re.fullmatch(r"(STORY|MORE|ESSAY)(\d*)", piece):
            paragraphs = prose(seed, int(match[2] or 6))
            if match[1] == "STORY":
                chapters.append([])
            if match[1] != "ESSAY":
                chapters[-1] += paragraphs
            pieces.append("\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs))
        else:
            pieces.append("\n".join(textwrap.fill(line, width) for line in piece.split(" / ")))
    return "".join(pieces) + "\n", chapters


def read(text, heading=None, filename="book.txt"):
    return read_book(text.encode(), filename, heading)


def bodies(book):
    return [book.text[chapter.start : chapter.end] for chapter in book.chapters]


def titles(book):
    return [chapter.title for chapter in book.chapters]


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def epub_files(documents, contents=None):
    """The members of an EPUB that reads these documents in order, though it stores them backwards."""
    numbers = range(len(documents))
    items = "".join(f'<item id="d{n}" href="text/part%20{n}.xhtml"/>' for n in reversed(numbers))
    items += '<item id="nav" href="nav.xhtml" properties="nav"/>' * bool(contents)
    order = "".join(f'<itemref idref="d{n}"/>' for n in numbers)
    return {
        "book/nav.xhtml": f'<html><body><nav epub:type="toc"><ol>{contents}</ol></nav></body></html>',
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/package.opf"/></container>',
        "book/package.opf": (
            '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
            "<metadata><dc:title>The Ferry</dc:title><dc:creator>Ada Wren</dc:creator></metadata>"
            f"<manifest>{items}</manifest><spine>{order}</spine></package>"
        ),
        **{
            f"book/text/part {n}.xhtml": (
                f'<?xml version="1.0"?><html><head><title/></head><body>{documents[n]}</body></html>'
            )
            for n in reversed(numbers)
        },
    }


def docx(paragraphs, more=None):
    """`paragraphs` are pairs of a style and the XML of its runs, or plain text."""
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>'
        + (text if text[:3] == "<w:" else f"<w:r><w:t>{escape(text)}</w:t></w:r>")
        + "</w:p>"
        for style, text in paragraphs
    )
    styles = '<w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 1"/></w:style>'
    notes = '<w:footnote w:id="1"><w:p><w:r><w:t>The miller did it.</w:t></w:r></w:p></w:footnote>'
    parts = {"document": f"<w:body>{body}</w:body>", "styles": styles, "footnotes": notes}
    return zipped(
        {f"word/{name}.xml": f"<w:{name} {space}>{xml}</w:{name}>" for name, xml in parts.items()}
        | (more or {})
    )


def pdf(pages, password=None):
    """Each page is a list of lines, in a font of even width."""
    writer = pypdf.PdfWriter()
    for lines in pages:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        font = {
            "/Type": "/Font",
            "/Subtype": "/Type1",
            "/BaseFont": "/Courier",
            "/Encoding": "/WinAnsiEncoding",
        }
        fonts = {
            NameObject("/F"): DictionaryObject(
                {NameObject(key): NameObject(value) for key, value in font.items()}
            )
        }
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject(fonts)})
        drawn = (
            f"BT /F 10 Tf 50 {750 - 12 * n} Td <{line.encode('cp1252').hex()}> Tj ET"
            for n, line in enumerate(lines)
            if line
        )
        stream.set_data("\n".join(drawn).encode())
        page.replace_contents(ContentStream(stream, writer))
    if password:
        writer.encrypt(password)
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()
