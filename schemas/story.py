"""Chunks, scenes and the knowledge graph."""

from typing import Literal

from avatar.schemas.record import Record, Span


class Evidence(Span):
    """`text` equals this slice of text.txt."""

    text: str


class Chunk(Span):
    text: str
    present: list[str]


class Passage(Span):
    text: str
    score: float


class Hearsay(Record):
    """Where someone who missed a scene hears of it."""

    listener: str
    teller: str
    chapter: int
    scene: int
    start: int
    end: int


class Scene(Span):
    scene: int
    present: list[str]
    told: list[Hearsay] = []
    narrator: str | None = None  # who says "I" outside the quotation marks


class Learning(Record):
    """How one character came by a fact, and who saw them do so."""

    name: str
    chapter: int
    how: Literal["saw", "told"]
    witnesses: list[str]


class Fact(Record):
    """Holds at positions from `from_chapter` up to, but not including, `until_chapter`."""

    kind: Literal["person", "place", "relation", "event"]
    subject: str
    relation: str
    object: str
    from_chapter: int
    until_chapter: int | None = None
    known_by: list[str]  # those who know it by the end of `from_chapter`
    learned: list[Learning]  # the same, and all who hear of it later
    evidence: list[Evidence]
