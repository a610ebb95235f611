"""Knows the chapter in which each name enters a book, and so which names would give it away."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from functools import lru_cache
from pathlib import Path

from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import Alias, Character
from avatar.text.prose import fold

REAL_PART = 30  # lines
LEAST_MENTIONS = 3
NEVER = 1_000_000
UNNAMED = {"female": "an unnamed woman", "male": "an unnamed man", "unknown": "someone unnamed"}
EVERYDAY = frozenset(fold((Path(__file__).parent / "everyday_names.txt").read_text("utf-8")).split())

_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ɏ]+")
_MAY_BE_CAPITALISED = re.compile(r"[A-ZÀ-ÖØ-ÞĀ-ɏ](?<![A-Za-zÀ-ÖØ-öø-ɏ].)[A-Za-zÀ-ÖØ-öø-ɏ]+")
_INSIDE_SENTENCE = re.compile(r"(?:[a-z,;]|\b(?:Mr|Mrs|Dr|St|M)\.)[*_]{0,2} [*_]{0,2}$")


class Names:
    def __init__(self, text: str, chapters: Sequence[Chapter], cast: Sequence[Character]) -> None:
        self.first, proper, self.common, uses = _words_of(text, tuple((c.start, c.end) for c in chapters))
        self.text, self.chapters, self.proper = text, chapters, set(proper)
        # The words in the names of those who take part. A poet who is quoted once does not.
        self.of_people = {
            _key(word)
            for character in cast
            for alias in character.aliases
            for word in _WORD.findall(alias.text)
            if character.lines or uses[word] >= LEAST_MENTIONS
        }
        self.bearers = Counter(alias.text for character in cast for alias in character.aliases)
        # "Mrs." before a known surname gives away a wedding, though each word is known.
        self.phrases: dict[str, Alias] = {}
        for alias in (alias for character in cast for alias in character.aliases):
            if alias.text[:1].isupper():
                key = fold(alias.text)
                self.proper.update(word for word in key.split() if word not in self.common)
                if " " in key and alias.first_chapter <= self.phrases.get(key, alias).first_chapter:
                    self.phrases[key] = alias

    def by_word(self) -> "Names":
        """A copy that lets a known given name and surname be put together before the book does so."""
        names = copy(self)
        names.phrases = {}
        return names

    def unmet(self, text: str, position: int, known: str = "", *, strangers: bool = True) -> list[str]:
        """The names in `text` that neither the book has given by `position` nor `known` holds.

        `strangers` counts names that are nowhere in the book too.
        """
        allowed = {_key(word) for word in _WORD.findall(known)} | EVERYDAY
        found = [
            word
            for word, inside in _capitalised(text)
            if (key := _key(word)) not in allowed
            and self.first.get(key, NEVER) > position
            and self._is_name(key, inside, strangers)
        ]
        said, given = (f" {fold(each)} ".replace("'s ", " ") for each in (text, known))
        for phrase, alias in self.phrases.items():
            is_new = alias.first_chapter > position and f" {phrase} " in said and f" {phrase} " not in given
            if is_new and not self._is_printed(alias.text, position):
                found.append(phrase.title())
        return list(dict.fromkeys(found))

    def _is_printed(self, name: str, position: int) -> bool:
        """A name may be a place's long before it is a person's."""
        printed = re.compile(r"\s+".join(map(re.escape, name.split())) + r"\b")
        return any(printed.search(self.text, each.start, each.end) for each in self.chapters[:position])

    def later_people(self, text: str, position: int, known: str = "") -> list[str]:
        """The names in `text` of people whom the book brings in after `position`, less those in `known`."""
        capitalised = _WORD.sub(lambda found: found[0].title() if self.is_name(found[0]) else found[0], text)
        later = self.unmet(capitalised, position, known, strangers=False)
        later = [name for name in later if _key(name.split()[-1]) in self.of_people]
        return [name for name in later if not any(name in other.split() for other in later if other != name)]

    def _is_name(self, word: str, inside: bool, strangers: bool) -> bool:
        if word in self.proper:
            return inside or word not in self.common
        return strangers and inside and word not in self.common

    def is_name(self, word: str) -> bool:
        key = _key(word)
        return key in self.proper and key not in self.common and key not in EVERYDAY

    def masked(self, text: str, mask: str) -> str:
        return _WORD.sub(lambda found: mask if self.is_name(found[0]) else found[0], text)

    def people_masked(self, text: str, mask: str) -> str:
        """Names of places stay."""
        return _WORD.sub(
            lambda w: mask if self.is_name(w[0]) and _key(w[0]) in self.of_people else w[0], text
        )

    def of(self, character: Character, position: int) -> str:
        """What a reader at `position` calls the character."""
        position = max(position, character.first_chapter)
        if position >= (character.named_from or NEVER):
            return character.name
        aliases = [alias.text for alias in character.aliases if alias.first_chapter <= position]
        later = {alias.text for alias in character.aliases} - set(aliases)
        if character.name not in later and not self.unmet(character.name, position, strangers=False):
            return character.name
        unnamed = nameless(character)
        return max(aliases, key=lambda a: (a[0].isupper(), self.bearers[a] == 1, len(a)), default=unnamed)


@lru_cache(1)  # a correction changes the cast, and not the text
def _words_of(
    text: str, chapters: tuple[tuple[int, int], ...]
) -> tuple[dict[str, int], set[str], set[str], Counter[str]]:
    first: dict[str, int] = {}  # the chapter of every word that is ever capitalised
    proper: set[str] = set()  # those that are capitalised inside a sentence
    uses: Counter[str] = Counter()
    for number, (start, end) in enumerate(chapters, 1):
        uses.update(_WORD.findall(text, start, end))
        for word, inside in _capitalised(text[start:end]):
            first.setdefault(_key(word), number)
            if inside:
                proper.add(_key(word))
    return first, proper, {word for word in uses if word.islower()}, uses


def nameless(character: Character) -> str:
    return "the narrator" if character.is_narrator or character.narrates else UNNAMED[character.gender]


def _key(word: str) -> str:
    return word.lower() if word.isascii() else fold(word)


def _capitalised(text: str) -> Iterator[tuple[str, bool]]:
    """Each capitalised word, and whether it stands where only a name would be capitalised."""
    for found in _MAY_BE_CAPITALISED.finditer(text):
        word = found[0]
        if word[0].isupper():
            before = text[max(0, found.start() - 10) : found.start()]
            yield word, not word.isupper() and bool(_INSIDE_SENTENCE.search(before))


def is_somebody(character: Character) -> bool:
    """Such as "the woman" stands for a different person in each scene, unless the part is a real one."""
    has_name = character.name[:1].isupper() or (bool(character.aliases) and not character.name.islower())
    return has_name or character.lines >= REAL_PART
