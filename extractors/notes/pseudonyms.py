"""Gives people stock names in a prompt, so that a model that knows the book cannot tell what it remembers."""

import re
from collections.abc import Sequence

from avatar.extractors.notes.people import MARK, People
from avatar.schemas.notes import Note
from avatar.text.names import is_somebody

_FEMALE = "Nora Lena Vera Tessa Greta Ida Mona Rita Dana Petra Ines Carla"
_MALE = "Leo Max Otto Hugo Ivan Felix Bruno Oscar Kurt Lars Marco Pablo"


class Pseudonyms:
    """For one prompt about one chapter. Each person has one name, whatever the notes call them."""

    def __init__(self, people: People, chapter: int) -> None:
        self.people, self.annotated, self.chapter = people, people.annotated, chapter
        self.given: dict[str, str] = {}  # by id

    def of(self, key: str) -> str:
        if key not in self.given:
            stock = (_FEMALE if self.annotated.cast[key].gender == "female" else _MALE).split()
            taken = self.given.values()
            free = (
                each for each in stock if each not in taken and each.lower() not in self.annotated.names.first
            )
            self.given[key] = next(free, self.annotated.name(key, self.chapter))
        return self.given[key]

    def hidden(self, notes: Sequence[Note]) -> str:
        """A line for each note."""
        ids = self.annotated.ids
        return "\n".join(self.hide(note.text, {ids[name] for name in note.people}) for note in notes)

    def hide(self, text: str, near: set[str]) -> str:
        return MARK.sub(lambda found: self._shown(found[1]), self.people.marked(text, self.chapter, near))

    def _shown(self, key: str) -> str:
        """Given a name, "the woman" would seem one more person."""
        character = self.annotated.cast[key]
        return self.of(key) if key in self.given or is_somebody(character) else character.name

    def restored(self, text: str) -> str:
        names = {given: self.annotated.name(key, self.chapter) for key, given in self.given.items()}
        return re.sub(r"[A-Z][a-z]+", lambda found: names.get(found[0], found[0]), text)
