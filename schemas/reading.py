"""A book's reading: all that a model wrote of it.

`Quote` is the quoted words in a model's answer, a `Span` once they are found, and an anchor in a file.
These records have comments for docstrings, since a docstring would be sent to the model with the schema.
"""

from dataclasses import dataclass, field
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import Field

from avatar.schemas.book import Verdict
from avatar.schemas.dialogue import Character
from avatar.schemas.notes import Topic
from avatar.schemas.profile import Emotion, TraitName
from avatar.schemas.record import Record, Span

READING_VERSION = 1
Quote = TypeVar("Quote", str, Span)
Count = Annotated[int, Field(ge=0, le=10**9)]
NoteKind = Literal["event", "belief", "fact", "age", "work", "home", "looks", "past"]


class Entity(Record, Generic[Quote]):
    id: str
    kind: Literal["woman", "man", "person", "place", "thing"]
    name: str
    names: list[str]  # as the chapter spells them
    about: str
    quote: Quote

    @property
    def is_person(self) -> bool:
        return self.kind not in ("place", "thing")


class Unmasking(Record, Generic[Quote]):
    id: str
    is_really: str
    quote: Quote


class Private(Record, Generic[Quote]):
    quote: Quote
    known_by: list[str]


class SceneStart(Record, Generic[Quote]):
    quote: Quote
    narrator: str
    present: list[str]
    overhear: list[str]


class WrittenNote(Record, Generic[Quote]):
    kind: NoteKind
    text: str
    quote: Quote
    about: list[str]
    known_by: list[str]
    is_open: bool
    replaces: str


class SavedNote(WrittenNote[Quote], Generic[Quote]):
    id: str
    is_key: bool = False  # `text` serves only for search, and the book's own sentence is shown


class Telling(Record, Generic[Quote]):
    note: str
    who: list[str]
    quote: Quote


class Tie(Record, Generic[Quote]):
    people: list[str]
    are: str
    of: list[str]
    who_are: str
    known_only_to: list[str]  # empty if it is no secret
    ends: bool
    quote: Quote


class Opinion(Record, Generic[Quote]):
    of: str
    attitude: str
    warmth: Literal[-2, -1, 0, 1, 2]
    text: str
    quote: Quote


class State(Record, Generic[Quote]):
    id: str
    story: str
    feels: str
    emotions: list[Emotion]
    wants: str
    quote: Quote
    opinions: list[Opinion[Quote]]


class Speech(Record, Generic[Quote]):
    id: str
    quote: Quote


class ChapterReading(Record, Generic[Quote]):
    record: Literal["chapter"] = "chapter"
    chapter: Count
    letters: Count = 0  # in the chapter, to tell whether an edition divides it alike; 0 once it has grown
    model: str
    is_brief: bool = False  # by a small model, which gives only notes
    cast: list[Entity[Quote]] = []
    unmaskings: list[Unmasking[Quote]] = []
    scenes: list[SceneStart[Quote]] = []
    private: list[Private[Quote]] = []
    speakers: list[Speech[Quote]] = []
    notes: list[SavedNote[Quote]] = []
    learning: list[Telling[Quote]] = []
    closed: list[str] = []  # open notes that later chapters need not be told of
    ties: list[Tie[Quote]] = []
    states: list[State[Quote]] = []
    summary: str = ""
    gist: str = ""
    dropped: dict[str, Count] = {}


class Citation(Record, Generic[Quote]):
    quote: Quote


class Finding(Record, Generic[Quote]):
    name: str
    text: str  # empty where the book's own words are to be shown
    evidence: list[Citation[Quote]]


class Rating(Finding[Quote], Generic[Quote]):
    name: TraitName
    score: Annotated[int, Field(ge=0, le=100)]


class LifeFact(Finding[Quote], Generic[Quote]):
    name: Topic


class IfThen(Record, Generic[Quote]):
    when: str
    then: str
    cues: list[str]
    example: str
    evidence: list[Citation[Quote]]


class Portrait(Record, Generic[Quote]):
    record: Literal["portrait"] = "portrait"
    chapter: Count  # the latest that its prompt saw
    model: str
    is_brief: bool = False
    id: str  # in the reading's cast; empty if that lacks them
    name: str
    biography: list[LifeFact[Quote]] = []
    big_five: list[Rating[Quote]] = []
    speech: list[Finding[Quote]] = []
    values: list[Finding[Quote]] = []
    habits: list[Finding[Quote]] = []
    reasoning: list[Finding[Quote]] = []
    rules: list[IfThen[Quote]] = []
    dropped: dict[str, Count] = {}


class Header(Record):
    record: Literal["reading"] = "reading"
    format_version: int = READING_VERSION
    title: str
    author: str | None
    language: str = "en"
    words: Count
    model: str
    headings: dict[str, Verdict] = {}  # by the hash of each line that rules could not judge
    records: Count = 0  # that follow, so that a file that was cut short is noticed


@dataclass
class Reading:
    """Anchored in one edition's text."""

    chapters: dict[int, ChapterReading[Span]] = field(default_factory=dict)
    portraits: list[Portrait[Span]] = field(default_factory=list)

    @property
    def in_order(self) -> list[ChapterReading[Span]]:
        return [self.chapters[number] for number in sorted(self.chapters)]

    @property
    def records(self) -> list[ChapterReading[Span] | Portrait[Span]]:
        return [*self.in_order, *self.portraits]

    @property
    def read_through(self) -> int:
        """Up to the first gap."""
        return next(number for number in range(len(self.chapters) + 1) if number + 1 not in self.chapters)

    def portraits_of(self, character: Character) -> list[Portrait[Span]]:
        """In order. A small model's count only where no capable one has drawn any."""
        names = {character.name, *(alias.text for alias in character.aliases)}
        own = [
            each
            for each in self.portraits
            if (each.id in character.reading_ids if each.id else each.name in names)
            and (character.same_from or 10**9) > each.chapter
        ]
        own = [each for each in own if not each.is_brief] or own
        return sorted({each.chapter: each for each in own}.values(), key=lambda each: each.chapter)
