"""The base of every record."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Span(Record):
    """A stretch of text.txt, as Python string offsets, within one chapter."""

    chapter: int
    start: int
    end: int
