"""`Names` for a book that is not in English, where capitals tell nothing and the reading lists the names."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import Character
from avatar.text.name_forms import NameUse, find_names
from avatar.text.names import NEVER, Names, nameless

CHIEF_LINES = 10


def names_in(text: str, chapters: Sequence[Chapter], cast: Sequence[Character], language: str) -> Names:
    return Names(text, chapters, cast) if language == "en" else ListedNames(text, chapters, cast, language)


class ListedNames(Names):
    def __init__(
        self, text: str, chapters: Sequence[Chapter], cast: Sequence[Character], language: str
    ) -> None:
        self.text, self.chapters, self.language = text, chapters, language
        self.bearers = Counter(alias.text for character in cast for alias in character.aliases)
        self.cast = cast
        self.given: dict[str, int] = {}  # the chapter in which the reading first gives each name
        for alias in (alias for each in cast for alias in each.aliases if not alias.text.islower()):
            if len(alias.text) > 1:  # one sign is too often part of another word
                self.given[alias.text] = min(alias.first_chapter, self.given.get(alias.text, NEVER))

    @cached_property
    def entering(self) -> dict[str, int]:
        """The chapter by which the book has used each word of a name. Some may be known sooner."""
        waiting, first = {word for name in self.given for word in name.split()}, dict[str, int]()
        for chapter in self.chapters:
            body = self.text[chapter.start : chapter.end]
            # Each round finds the words that a longer one hid.
            while used := {use.name for use in find_names(body, waiting, self.language, any_case=True)}:
                first |= dict.fromkeys(used, chapter.chapter)
                waiting -= used
        found = {
            name: max(first.get(word, read) for word in name.split()) for name, read in self.given.items()
        }
        for character in self.cast:
            own = [alias.text for alias in character.aliases if alias.text in found]
            for name in own:
                # What a model calls someone is harmless, unless it has a chief person's name by heart.
                is_own = name in character.name or character.name in name
                is_chief = character.lines >= CHIEF_LINES and is_own
                # It may also join a surname to a given name before the book does.
                parts = [found[part] for part in own if part in name and " " not in name] if is_chief else [0]
                found[name] = min(found[name], max(self.given[name], min(parts, default=NEVER)))
        return found

    def _uses(self, text: str) -> list[NameUse]:
        return find_names(text, self.given, self.language, any_case=True)

    def unmet(self, text: str, position: int, known: str = "", *, strangers: bool = True) -> list[str]:
        later = dict.fromkeys(use.name for use in self._uses(text) if self.entering[use.name] > position)
        return [name for name in later if not find_names(known, [name], self.language, any_case=True)]

    def later_people(self, text: str, position: int, known: str = "") -> list[str]:
        return self.unmet(text, position, known)

    def is_name(self, word: str) -> bool:
        return word in self._words

    @cached_property
    def _words(self) -> set[str]:
        return {form for name in self.given for word in name.split() for form in (word, word.lower())}

    def masked(self, text: str, mask: str) -> str:
        for use in reversed(self._uses(text)):
            text = text[: use.start] + mask + text[use.end :]
        return text

    def people_masked(self, text: str, mask: str) -> str:
        return self.masked(text, mask)

    def of(self, character: Character, position: int) -> str:
        position = max(position, character.first_chapter)
        if position >= (character.named_from or NEVER):
            return character.name
        known = [
            alias.text
            for alias in character.aliases
            if alias.first_chapter <= position and not self.unmet(alias.text, position)
        ]
        is_listed = any(alias.text == character.name for alias in character.aliases)
        if character.name in known or not (is_listed or self.unmet(character.name, position)):
            return character.name
        return max(known, key=lambda name: (self.bearers[name] == 1, len(name)), default=nameless(character))
