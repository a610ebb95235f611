"""The people and places that a character knows of, for a card's lorebook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from avatar.schemas.dialogue import Character
from avatar.schemas.profile import Profile
from avatar.story.view import View
from avatar.templates import render
from avatar.text.prose import plain, sentences

FIRST_SENTENCES = 2
LAST_EVENTS = 3


@dataclass(frozen=True)
class LoreEntry:
    title: str
    keys: list[str]
    content: str


class Lore:
    def __init__(self, view: View, profile: Profile) -> None:
        self.view, self.profile = view, profile
        # Scenes and facts hold the names of the tables, which may be later ones. These are never shown.
        self.table_names = {each.character_id: each.name for each in view.story.cast}
        self.me = me = self.table_names[profile.character_id]
        self.scenes = [scene for scene in view.scenes if me in scene.present]
        self.facts = [fact for fact in view.facts if me in fact.known_by]
        self.events = [(each.from_chapter, plain(each.object)) for each in self.facts if each.kind == "event"]
        self.witnessed = list(self._witnessed())
        self.ties = {each.character_id: each for each in profile.relationships}

    def entries(self) -> list[LoreEntry]:
        """People, the most talkative first, then places."""
        return [entry for entry in (*self._people(), *self._places()) if entry.keys]

    def _people(self) -> Iterator[LoreEntry]:
        heard_of = {fact.subject for fact in self.facts if fact.kind == "person"}
        met = {name for scene in self.scenes for name in scene.present}
        for person in self.view.cast:
            name = self.table_names[person.character_id]
            if person.character_id != self.profile.character_id and (name in met or name in heard_of):
                tie = self.ties.get(person.character_id)
                kind = "met" if name in met else "heard of"
                yield self._entry(person.name, _keys(person), person.first_chapter, kind=kind, tie=tie)

    def _places(self) -> Iterator[LoreEntry]:
        for fact in self.facts:
            if fact.kind == "place":
                yield self._entry(fact.subject, [fact.subject], fact.from_chapter, kind="place", tie=None)

    def _entry(self, title: str, keys: list[str], since: int, **about: object) -> LoreEntry:
        """How the subject was introduced, then the latest events that name it."""
        named = re.compile(rf"\b(?:{'|'.join(map(re.escape, keys))})\b")
        first, events = (
            (text for chapter, text in texts if chapter >= since and named.search(text))
            for texts in (self.witnessed, self.events)
        )
        recalled = list(dict.fromkeys([*islice(first, FIRST_SENTENCES), *list(events)[-LAST_EVENTS:]]))
        content = render(__file__, "lore", me=self.profile.name, title=title, recalled=recalled, **about)
        return LoreEntry(title, keys, content)

    def _witnessed(self) -> Iterator[tuple[int, str]]:
        text = self.view.story.text
        for scene in self.scenes:
            for start, end in sentences(text, scene.start, scene.end):
                if 8 <= len(text[start:end].split()) <= 50 and not scene.hides(start, end, self.me):
                    yield scene.chapter, plain(text[start:end]).replace("“", "").replace("”", "")


def _keys(person: Character) -> list[str]:
    """A description, such as "the man", would set the entry off at every turn."""
    called = dict.fromkeys([person.name, *(alias.text for alias in person.aliases)])
    return [name for name in called if not name.islower()]
