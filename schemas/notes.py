"""The tables that are made from a reading: notes on each scene, and chapter summaries."""

from typing import Literal

from avatar.schemas.record import Record, Span
from avatar.schemas.story import Aside, Evidence, Knowing, Learning

Topic = Literal["age", "work", "home", "looks", "past"]


class Note(Record):
    """People are given by their `name` in the cast."""

    kind: Literal["event", "belief", "fact"]
    topic: Topic | None  # for a lasting fact about the first of `people`
    text: str
    people: list[str]
    evidence: Evidence
    learned: list[Learning]
    key: str | None = None  # a small model's paraphrase, which is searched and never shown
    is_open: bool = False  # a secret, a lie or a plan,
    closed_chapter: int | None = None  # until it is spent or known to all
    until_chapter: int | None = None  # in which a later note replaces it,
    outdated: list[Learning] = []  # and who learns that one

    def is_about(self, name: str) -> bool:
        return self.people[:1] == [name]

    def known_to(self, name: str, position: int) -> Knowing:
        hows = (each.how for each in self.learned if each.name == name and each.chapter <= position)
        return next(hows, "unaware")

    def holds_for(self, name: str | None, position: int) -> bool:
        """Whether someone knows it, and knows nothing that replaces it. None stands for the reader."""
        if name is None:
            return self.evidence.chapter <= position < (self.until_chapter or position + 1)
        is_outdated = any(each.name == name and each.chapter <= position for each in self.outdated)
        return self.known_to(name, position) != "unaware" and not is_outdated

    def thought_known(self, thinker: str, other: str, position: int) -> Knowing:
        """What `thinker` takes `other` to know of it. What was told behind their back does not count."""
        seen = (each for each in self.learned if each.chapter <= position and thinker in each.witnesses)
        return next((each.how for each in seen if each.name == other), "unaware")


class SceneNotes(Span):
    scene: int
    summary: str
    present: list[str]
    overhears: list[str]  # those of `present` who only listen
    notes: list[Note]
    private: list[Aside]
    model: str


class Want(Record):
    name: str
    text: str
    evidence: Evidence


class ChapterSummary(Record):
    chapter: int
    summary: str
    evidence: list[Evidence]
    gist: str = ""  # the same in a sentence
    wants: list[Want] = []  # of its chief people, as it ends
