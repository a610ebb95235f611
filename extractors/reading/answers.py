"""What a model is asked to give for a chapter."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from avatar.schemas.model import Sentence
from avatar.schemas.reading import Entity, Private, SceneStart, State, Telling, Tie, Unmasking, WrittenNote
from avatar.schemas.record import Record


class Speaker(Record):
    id: str
    speeches: list[int]


class Answer(Record):
    cast: list[Entity[str]]
    unmaskings: list[Unmasking[str]]
    scenes: list[SceneStart[str]]
    private: list[Private[str]]
    speakers: list[Speaker]
    notes: list[WrittenNote[str]]
    learning: list[Telling[str]]
    closed: list[str]
    ties: list[Tie[str]]
    states: list[State[str]]
    summary: str
    gist: str

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.notes or self.summary.strip()):  # a refusal, in the shape that was asked for
            raise ValueError("it has no notes and no summary")
        return self


class BriefAnswer(Record):
    # All that a small model has time for, and gets right often enough to search by.
    notes: Annotated[list[Sentence], Field(max_length=3)]
