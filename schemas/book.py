"""A clean text and its chapters."""

from avatar.schemas.record import Record, Span


class Chapter(Span):
    """`start` and `end` enclose the body; the printed heading is in `title`."""

    title: str


class Omission(Record):
    reason: str
    characters: int
    opening: str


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
