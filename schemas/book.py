"""A clean text and its chapters."""

from typing import Literal

from avatar.schemas.record import Record, Span

Verdict = Literal["chapter", "matter", "text"]  # what starts at a line


class Chapter(Span):
    """`start` and `end` enclose the body; the printed heading is in `title`."""

    title: str


class Omission(Record):
    reason: str
    characters: int
    opening: str


class Candidate(Record):
    """A line that may head a chapter, or start something outside the story."""

    key: str
    percent: int  # of the way through the book
    above: str
    line: str
    below: str


class Book(Record):
    """`text` is NFC with LF line ends. A blank line parts paragraphs, and prose is not wrapped."""

    title: str
    author: str | None = None
    language: str = "en"  # ISO 639-1
    text: str
    chapters: list[Chapter]
    dropped: dict[str, int] = {}  # characters left out of the chapters, by reason
    left_out: list[Omission] = []  # the notes and matter among them
    warnings: list[str] = []
    candidates: list[Candidate] = []  # those that rules could not judge
