import pytest

from avatar.extractors.dialogue import read_dialogue
from avatar.schemas.book import Book, Chapter
from avatar.schemas.corrections import parse_corrections


@pytest.fixture(scope="session")
def make_book():
    """A book from the texts of its chapters, in which " ¶ " parts paragraphs."""

    def make(*chapters, titles=None):
        text, spans = "", []
        for number, body in enumerate(chapters, 1):
            body = body.replace(" ¶ ", "\n\n")
            title = titles[number - 1] if titles else f"Chapter {number}"
            spans.append(Chapter(chapter=number, title=title, start=len(text), end=len(text) + len(body)))
            text += body + "\n\n"
        return Book(title="A Test", text=text, chapters=spans)

    return make


@pytest.fixture(scope="session")
def read(make_book):
    def read(*chapters, corrections="", previous=(), titles=None):
        return read_dialogue(make_book(*chapters, titles=titles), parse_corrections(corrections), previous)

    return read
