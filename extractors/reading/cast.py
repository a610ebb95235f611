"""Finds the reading's people in the book's cast."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from avatar.schemas.dialogue import Character


class CastNames:
    def __init__(self, cast: Sequence[Character]) -> None:
        self.bearers = defaultdict(list)
        for character in sorted(cast, key=lambda each: each.same_from or 10**9):
            for key in character.reading_ids:
                self.bearers[key].append(character)

    def one(self, key: str, chapter: int) -> str | None:
        """A disguise is someone else until the chapter that reveals it."""
        return next((each.name for each in self.bearers[key] if chapter < (each.same_from or 10**9)), None)

    def all(self, keys: Iterable[str], chapter: int) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.one(key, chapter) for key in keys))))
