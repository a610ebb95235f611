"""What a model made of the book: its raw readings, the checked notes, and chapter summaries."""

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
    support: float  # the share of its words that the passage holds
    evidence: Evidence
    private: list[Aside]  # those of the scene that it draws on

    def is_about(self, name: str) -> bool:
        """Whether it is a lasting fact about someone, and close to the book's words."""
        return self.topic is not None and self.people[0] == name and self.support >= LEAST_SUPPORT

    def is_known(self, scene: Scene, name: str) -> bool:
        """`scene` is the note's own, amended. People know the plain facts of their own lives."""
        is_own = self.topic in ("age", "work", "home") and self.is_about(name)
        is_hidden = any(each.hides_from(name) for each in self.private)
        return is_own or (scene.known_to(name) != "unaware" and not is_hidden)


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
