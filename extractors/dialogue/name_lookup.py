"""Finds the person whom a correction names."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from avatar.extractors.dialogue.naming import aliases_of, unique_names
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.people import Person
from avatar.schemas.corrections import Rename
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.text.prose import slug

_NAMESAKE = re.compile(r"(.*) \(chapter (\d+)(?:, \d+)?\)")


class NotAPersonError(AvatarError):
    """The book has these words, and an earlier Avatar may have taken them for somebody."""


def key_of(name: str) -> str:
    """Case, accents and punctuation do not matter, so an id finds its character too."""
    return slug(name) if any(letter.isascii() and letter.isalnum() for letter in name) else name.casefold()


class Lookup:
    def __init__(self, story: ParsedBook, renames: Sequence[Rename], previous: Sequence[Character]) -> None:
        self.story, self.previous = story, previous
        self.renamed = {key_of(rename.to): rename.name for rename in renames}

    def names(self) -> dict[Person, str]:
        story = self.story
        return dict(zip(story.people, unique_names(story.text, story.tokens, story.people), strict=True))

    def aliases(self, person: Person) -> list[str]:
        return [alias.text for alias in aliases_of(self.story.text, self.story.tokens, person)]

    def find(self, wanted: str, action: str, *, new: bool = False) -> Person:
        """By name or id, by alias, by a rename, as the last cast had them, or by one word of their name."""
        names, key = self.names(), key_of(wanted)
        found = [person for person, name in names.items() if key_of(name) == key]
        if new and not found:
            self.story.people.append(person := Person(label=wanted))
            return person
        found = found or self._bearers(wanted)
        if key in self.renamed and not found:
            first = self.renamed[key]
            found = [p for p, name in names.items() if key_of(name) == key_of(first)] or self._bearers(first)
        found = found or self._as_before(key)
        found = found or [p for p, name in names.items() if key in map(key_of, name.split())]
        found = [each for each in found if not (each.same_as and each.same_as[0] in found)]  # one person
        if len(found) > 1 and len(found[0].mentions) < 3 * len(found[1].mentions):
            listed = ", ".join(f'"{names[person]}"' for person in found)
            raise AvatarError(
                f'In the corrections, {action} "{wanted}" could mean {listed}. Write one of those.'
            )
        if not found:
            known = [*names.values(), *(a for p in names for a in self.aliases(p))]
            raise self.unknown(wanted, action, known)
        return found[0]

    def _bearers(self, wanted: str) -> list[Person]:
        """The most mentioned first."""
        namesake, chapter = _NAMESAKE.fullmatch(wanted), self.story.tokens.chapter
        key = key_of(namesake[1] if namesake else wanted)
        found = [person for person in self.story.people if key in map(key_of, self.aliases(person))]
        if namesake:
            found = [p for p in found if any(chapter(each.first) == int(namesake[2]) for each in p.mentions)]
        return sorted(found, key=lambda person: -len(person.mentions))

    def _as_before(self, key: str) -> list[Person]:
        earlier = (
            old for old in self.previous if key in (key_of(old.name), old.character_id, *old.former_ids)
        )
        texts = (text for each in earlier for text in (each.name, *(alias.text for alias in each.aliases)))
        return next(filter(None, map(self._bearers, texts)), [])[:1]

    def unknown(self, wanted: str, action: str, known: Sequence[str]) -> AvatarError:
        by_case = {name.casefold(): name for name in known}
        near = [f'"{by_case[name]}"' for name in get_close_matches(wanted.casefold(), by_case)]
        fix = f"Did you mean {' or '.join(near)}?" if near else ""
        hints = [] if near else ["Use a name that `avatar cast` lists."]
        if action in ("narrator", "line"):
            hints.append("For a name that the book never gives, add `new = true`.")
        words = (namesake[1] if (namesake := _NAMESAKE.fullmatch(wanted)) else wanted).removeprefix("the ")
        pattern = r"\b" + r"\W+".join(re.findall(r"\w+", words)) + r"\b"
        is_in_text = re.search(pattern, self.story.text, re.IGNORECASE)
        fault = (
            NotAPersonError if is_in_text and action.startswith(("split", "merge", "rename")) else AvatarError
        )
        return fault(
            f'In the corrections, {action} names "{wanted}", who is not in the cast. {fix}'.strip(),
            hint=" ".join(hints),
        )
