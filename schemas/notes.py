"""What a model made of the book: its raw readings, the checked notes, and chapter summaries."""

from collections.abc import Iterable
from typing import Literal, get_args

from avatar.schemas.record import Record, Span
from avatar.schemas.story import Aside, Evidence, Scene

Topic = Literal["age", "work", "home", "looks", "past"]
TOPICS: tuple[Topic, ...] = get_args(Topic)
LEAST_SUPPORT = 0.5


class Reading(Span):
    """The model's unchecked answer on one passage. It names people as the text does, not by id."""

    model: str
    summary: str
    outcome: str
    facts: list[str]
    thinks: list[str]
    overhears: list[str]


class Note(Record):
    """One checked sentence of the model's. People are given by their `name` in the cast."""

    kind: Literal["summary", "outcome", "fact"]
    topic: Topic | None  # for a lasting fact about the first of `people`
    text: str
    people: list[str]  # those whom it names, in its order
    support: float  # the chance that its evidence entails it
    evidence: Evidence
    private: list[Aside]  # those of the scene that it draws on
    unmasks: bool = False  # it tells who somebody really is

    @property
    def is_sure(self) -> bool:
        """The rest serve for search, but go into no summary or biography."""
        return self.support >= LEAST_SUPPORT

    def is_about(self, name: str) -> bool:
        """Whether it is a sure and lasting fact about someone."""
        return self.topic is not None and self.people[0] == name and self.is_sure

    def is_hidden_from(self, name: str) -> bool:
        return any(each.hides_from(name) for each in self.private)

    def is_known(self, scene: Scene, name: str) -> bool:
        """`scene` is the note's own, amended. People know the plain facts of their own lives."""
        is_own = self.topic in ("age", "work", "home") and self.is_about(name)
        return is_own or (scene.known_to(name) != "unaware" and not self.is_hidden_from(name))


def sure_events(notes: Iterable[Note]) -> list[Note]:
    """Those that a summary may rest on. Where none is sure, the likeliest stands.

    An unmasking counts as sure, since a book shows one in a way that the entailment model seldom follows.
    """
    events = [note for note in notes if note.kind != "fact" or note.unmasks]
    sure = [note for note in events if note.is_sure or note.unmasks]
    return sure or sorted(events, key=lambda note: note.support)[-1:]


class SceneNotes(Span):
    scene: int
    summary: str
    present: list[str]
    overhears: list[str]  # those of `present` who only listen
    notes: list[Note]
    private: list[Aside]
    model: str

    def amended(self, scene: Scene) -> Scene:
        return scene.model_copy(update={"present": self.present, "private": self.private})


class ChapterSummary(Record):
    chapter: int
    summary: str
    evidence: list[Evidence]
