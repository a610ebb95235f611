"""Who is in a book, and who says what."""

from typing import Literal

from avatar.schemas.record import Record, Span

CONFIDENT = 0.7  # lines below this confidence are doubtful, and stay out of profiles


class Alias(Record):
    text: str
    first_chapter: int


class Character(Record):
    character_id: str
    name: str  # unique in the book
    aliases: list[Alias]
    gender: Literal["female", "male", "unknown"]
    first_chapter: int
    lines: int
    is_narrator: bool
    narrates: list[int] = []  # chapters told by this character in the first person
    former_ids: list[str] = []  # ids of characters since merged into this one
    same_as: str | None = None  # the `name` of the one whom this proves to be,
    same_from: int | None = None  # and the chapter that reveals it
    named_from: int | None = None  # from this chapter, a user's rename shows `name`
    reading_ids: list[str] = []  # who they are in the book's reading


class Line(Span):
    """One quoted span, without its quotation marks. Spans of one speech share a `turn`."""

    turn: int
    text: str
    speaker: str | None  # a `name` from the cast
    speaker_id: str | None
    addressees: list[str]  # names from the cast
    confidence: float
    method: str


class Mention(Span):
    """A name or description that stands for a character."""

    character_id: str
    in_speech: bool


class Narration(Span):
    """A stretch told in the first person."""

    narrator: str  # a `name` from the cast


class Dialogue(Record):
    """Lines and mentions in text order; characters with the most lines first."""

    characters: list[Character]
    lines: list[Line]
    mentions: list[Mention]
    narrations: list[Narration] = []  # stored as the `narrator` of each scene
    dropped: dict[str, int] = {}  # quotations not taken as speech, by reason
    warnings: list[str] = []
