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


_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
# The parts of a Word document whose heading style numbers itself.
NUMBERING = {
    "word/styles.xml": (
        f'<w:styles {_WORD}><w:style w:type="paragraph" w:styleId="H"><w:name w:val="heading 1"/>'
        '<w:pPr><w:numPr><w:numId w:val="4"/></w:numPr></w:pPr></w:style></w:styles>'
    ),
    "word/numbering.xml": (
        f'<w:numbering {_WORD}><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/>'
        '<w:numFmt w:val="upperRoman"/><w:lvlText w:val="Chapter %1"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="4"><w:abstractNumId w:val="0"/></w:num></w:numbering>'
    ),
}


def docx(paragraphs, more=None):
    """`paragraphs` are pairs of a style and the XML of its runs, or plain text."""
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
        {f"word/{name}.xml": f"<w:{name} {_WORD}>{xml}</w:{name}>" for name, xml in parts.items()}
        | (more or {})
    )


def fb2(sections, notes=""):
    return (
        '<?xml version="1.0" encoding="windows-1251"?>\n'
        '<FictionBook xmlns="http://www.gribuser.ru/xml/fictionbook/2.0"'
        ' xmlns:x="http://www.w3.org/1999/xlink">'
        "<description><title-info><author><first-name>Ada</first-name><last-name>Wren</last-name></author>"
        "<book-title>The Ferry</book-title><annotation><p>The miller did it.</p></annotation></title-info>"
        f'</description><body>{sections}</body><body name="notes">{notes}</body>'
        '<binary id="cover.jpg" content-type="image/jpeg">/9j/4AAQ</binary></FictionBook>'
    )


def in_forms(data, depth=1, copies=1):
    """The same PDF, with each page's content moved into a form that the page draws."""
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    for page in [each for each in writer.pages for _ in range(depth)]:
        form, drawing = StreamObject(), StreamObject()
        form.set_data(page.get_contents().get_data())
        form[NameObject("/BBox")] = page.mediabox
        form.update(
            {NameObject("/Subtype"): NameObject("/Form"), NameObject("/Resources"): page["/Resources"]}
        )
        forms = DictionaryObject({NameObject("/X"): writer._add_object(form)})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/XObject"): forms})
        drawing.set_data(b"/X Do " * copies)
        page.replace_contents(ContentStream(drawing, writer))
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def _shown(line):
    plain, *raised = line.split("^")
    pieces = [(plain, False), *(piece for each in raised for piece in ((each[0], True), (each[1:], False)))]
    return " ".join(
        f"/F {10 - 3 * is_raised} Tf {4 * is_raised} Ts <{text.encode('cp1252').hex()}> Tj"
        for text, is_raised in pieces
    )


def pdf(pages, password=None):
    """Each page is a list of lines, in a font of even width. ^ raises the next character."""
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
        drawn = (f"BT 50 {750 - 12 * n} Td {_shown(line)} ET" for n, line in enumerate(lines) if line)
        stream.set_data("\n".join(drawn).encode())
        page.replace_contents(ContentStream(stream, writer))
    if password:
        writer.encrypt(password)
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()
