"""Chunks, scenes and the knowledge graph."""

from collections.abc import Sequence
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
    """A stretch of a scene that some who know the scene do not: a thought, or talk behind their back."""

    start: int
    end: int
    whose: str | None = None  # a thought, hidden from all but this one
    behind: str | None = None  # talk, hidden from this one

    def hides_from(self, name: str) -> bool:
        return name != self.whose if self.whose else name == self.behind


class Scene(Span):
    scene: int
    present: list[str]
    told: list[Hearsay] = []
    narrator: str | None = None  # who says "I" outside the quotation marks
    private: list[Aside] = []
    absent: list[str] = []  # by the user's correction, which the notes do not overrule

    def known_to(self, name: str) -> Knowing:
        if name in self.present:
            return "saw"
        return "told" if any(telling.listener == name for telling in self.told) else "unaware"

    def hides(self, start: int, end: int, name: str) -> bool:
        """Whether a good part of this stretch is kept from someone."""
        asides = (each for each in self.private if each.hides_from(name))
        return 4 * sum(max(0, min(end, each.end) - max(start, each.start)) for each in asides) > end - start

    def thought_known(self, scenes: Sequence["Scene"], thinker: str, other: str) -> Knowing:
        """What `thinker` takes `other` to know of it. What was told behind their back does not count."""
        if self.known_to(thinker) == "unaware":
            return "unaware"
        if other in self.present:
            return "saw"
        for telling in self.told:
            witnesses = {telling.teller, telling.listener, *scenes[telling.scene].present}
            if other in (telling.listener, telling.teller) and thinker in witnesses:
                return "told"
        return "unaware"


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
