"""Made-up prose, and a shorthand for laying it out as a book."""

import io
import random
import re
import textwrap
import zipfile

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


def epub_files(documents):
    """The members of an EPUB that reads these documents in order, though it stores them backwards."""
    numbers = range(len(documents))
    items = "".join(f'<item id="d{n}" href="text/part%20{n}.xhtml"/>' for n in reversed(numbers))
    order = "".join(f'<itemref idref="d{n}"/>' for n in numbers)
    return {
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
