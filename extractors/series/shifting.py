"""Moves a book's records to their place in a series."""

from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel

Row = TypeVar("Row", bound=BaseModel)

CHAPTERS = {
    *("chapter", "first_chapter", "from_chapter", "until_chapter", "closed_chapter", "support_chapters"),
    *("narrates", "same_from", "named_from"),
}
IDS = {"character_id", "speaker_id"}
NAMES = {
    *("name", "speaker", "addressees", "present", "absent", "overhears", "narrator", "listener", "teller"),
    *("whose", "behind", "people", "subject", "object", "known_by", "witnesses", "about", "same_as"),
    "added",
}


@dataclass(frozen=True)
class Shift:
    """How much comes before a book, and what its people are called in the series."""

    characters: int
    chapters: int
    scenes: int
    turns: int
    names: dict[str, str]
    ids: dict[str, str]

    def __call__(self, record: Row) -> Row:
        return type(record).model_validate(self._moved("", record.model_dump()))

    def _moved(self, key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._moved(name, each) for name, each in value.items()}
        if isinstance(value, list):
            return [self._moved(key, each) for each in value]
        if isinstance(value, str):
            return (self.names if key in NAMES else self.ids if key in IDS else {}).get(value, value)
        steps = {"start": self.characters, "end": self.characters, "scene": self.scenes, "turn": self.turns}
        return value + steps.get(key, self.chapters * (key in CHAPTERS)) if type(value) is int else value
