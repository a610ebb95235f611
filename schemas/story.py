"""Chunks, scenes and the knowledge graph."""

from collections.abc import Iterator
from typing import Literal

from avatar.schemas.record import Record, Span

Knowing = Literal["saw", "told", "unaware"]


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


class Aside(Record):
    """A stretch of a scene that some who know the scene do not."""

    start: int
    end: int
    whose: str | None = None  # a thought, hidden from all but this one
    behind: str | None = None  # talk, hidden from this one
    known_by: list[str] | None = None  # hidden from all but these

    def hides_from(self, name: str) -> bool:
        if self.known_by is not None:
            return name not in self.known_by
        return name != self.whose if self.whose else name == self.behind


class Scene(Span):
    scene: int
    present: list[str]
    overhears: list[str] = []  # those of `present` who only listen
    told: list[Hearsay] = []  # only formats 1 and 2 have any
    narrator: str | None = None  # who says "I" outside the quotation marks
    private: list[Aside] = []
    added: list[str] = []  # to `present` by the user's correction,
    absent: list[str] = []  # or taken from it

    def known_to(self, name: str) -> Knowing:
        if name in self.present:
            return "saw"
        return "told" if any(telling.listener == name for telling in self.told) else "unaware"

    def hides(self, start: int, end: int, name: str) -> bool:
        """Whether any of this stretch is kept from someone."""
        return any(each.start < end and each.end > start and each.hides_from(name) for each in self.private)

    def open_to(self, name: str | None) -> Iterator[tuple[int, int]]:
        """The stretches that are not kept from someone. None stands for the reader."""
        start = self.start
        for aside in sorted(self.private, key=lambda each: each.start):
            if name and aside.hides_from(name):
                if start < aside.start:
                    yield start, aside.start
                start = max(start, aside.end)
        if start < self.end:
            yield start, self.end


class Learning(Record):
    """How one character came by a fact, and who saw them do so."""

    name: str
    chapter: int
    how: Literal["saw", "told"]
    witnesses: list[str]


class Fact(Record):
    """Holds at positions from `from_chapter` up to, but not including, `until_chapter`."""

    kind: Literal["person", "place", "thing", "relation", "event"]
    subject: str
    relation: str
    object: str
    from_chapter: int
    until_chapter: int | None = None
    known_by: list[str]  # those who know it by the end of `from_chapter`
    learned: list[Learning]  # the same, and all who hear of it later
    evidence: list[Evidence]
