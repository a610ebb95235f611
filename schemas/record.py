"""The base of every record."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # A command starts sooner if it builds only the validators that it uses.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Span(Record):
    """A stretch of text.txt, as Python string offsets, within one chapter."""

    chapter: int
    start: int
    end: int
