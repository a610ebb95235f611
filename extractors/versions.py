"""Compares two texts, to tell a serial that has grown from another edition and from another book."""

from collections import Counter
from functools import cached_property
from os.path import commonprefix
from statistics import median
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from avatar.extractors.edition.headings import parse_heading
from avatar.schemas.book import Book
from avatar.text.letters import letters_of

SHINGLE, ONE_IN = 32, 4  # letters in a hashed run, and how few of the runs are kept
MULTIPLIER = 0x9E3779B97F4A7C15
LEAST_FOUND = 0.5  # of a chapter's shingles, for it to be the same chapter
LEAST_KEPT = 0.7  # of a book's letters, in chapters that are the same. An author may rewrite the rest.
LEAST_GROWTH, ENDING = 30, 24  # letters
LONGEST_IMPRINT = 200  # letters that a printer may add, in an edition that differs throughout
NOTICE = 0.25  # of a usual chapter's length. So short a one may be taken down.
MOST_PUT_BEFORE = 2  # chapters, such as a prologue
OPENING = 20_000  # characters

# "partial" shares much with the stored text, but each has chapters that the other lacks.
Relation = Literal["same", "grown", "older", "revised", "partial", "other"]


def shingles(letters: str) -> NDArray[np.uint64]:
    """Chosen by their hashes, so that any two texts keep the same runs."""
    codes = np.frombuffer(letters.encode("utf-32-le"), np.uint32)
    hashes = np.zeros(max(0, len(codes) - SHINGLE + 1), np.uint64)
    for step in range(SHINGLE):
        hashes = (hashes + codes[step : step + len(hashes)]) * np.uint64(MULTIPLIER)
    return hashes[hashes < 2**64 // ONE_IN]


class Version:
    """A text as the letters of its chapters, which outlast a change of format, wrapping or title."""

    def __init__(self, book: Book) -> None:
        self.book = book

    @cached_property
    def letters(self) -> list[str]:
        return [letters_of(self.book.text[each.start : each.end]) for each in self.book.chapters]

    @cached_property
    def length(self) -> int:
        return sum(map(len, self.letters))

    @cached_property
    def shingles(self) -> list[NDArray[np.uint64]]:
        return list(map(shingles, self.letters))

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
        """Every shingle, sorted, and the first chapter that has it. A later one may recall it."""
        chapters = np.repeat(np.arange(1, len(self.letters) + 1), list(map(len, self.shingles)))
        found, first = np.unique(np.concatenate(self.shingles), return_index=True)
        return found, chapters[first]

    def chapters_with(self, wanted: ArrayLike) -> list[int]:
        """One for each shingle that this text has."""
        (found, chapters), wanted = self._index, np.asarray(wanted, np.uint64)
        if not len(found):
            return []
        places = np.minimum(np.searchsorted(found, wanted), len(found) - 1)
        return list(chapters[places[found[places] == wanted]].tolist())

    def may_hold(self, book: Book) -> bool:
        """A glance at the other's opening, quick enough for every book of a library."""
        opening = book.text[book.chapters[0].start :][:OPENING]
        return bool(self.chapters_with(shingles(letters_of(opening))))

    def places_in(self, other: "Version") -> dict[int, int]:
        """Each chapter's number in the other text, if that has it."""
        places = {}
        for number, own in enumerate(self.shingles, 1):
            new = own[self._index[1][np.searchsorted(self._index[0], own)] == number]  # not a refrain
            votes = Counter(other.chapters_with(new))
            if votes and votes.total() >= LEAST_FOUND * len(new):
                places[number] = votes.most_common(1)[0][0]
        return places

    def share(self, places: dict[int, int]) -> float:
        return sum(len(self.letters[number - 1]) for number in places) / max(self.length, 1)


class Comparison:
    def __init__(self, old: Version, new: Version) -> None:
        self.old, self.new, self.places = old, new, old.places_in(new)

    def with_text(self, book: Book) -> "Comparison":
        return self if book == self.new.book else Comparison(self.old, Version(book))

    @cached_property
    def numbers(self) -> dict[int, int]:
        """Each old chapter's new number. One that was rewritten follows the one before it."""
        numbers = {0: 0}
        for number in range(1, len(self.old.letters) + 1):
            numbers[number] = self.places.get(number, numbers[number - 1] + 1)
        return numbers

    @cached_property
    def keeps_all(self) -> bool:
        """Whether the new text has every chapter of the old, a few of them perhaps rewritten."""
        taken, last = set(self.places.values()), len(self.new.letters)
        gone = [n for n in self.numbers if n and n not in self.places]
        gone = [n for n in gone if self.numbers[n] in taken or self.numbers[n] > last]
        notice = NOTICE * median(map(len, self.old.letters))
        is_kept = self.old.share(self.places) >= LEAST_KEPT
        return is_kept and all(len(self.old.letters[number - 1]) < notice for number in gone)

    @cached_property
    def lengthened(self) -> int | None:
        """The old text's last chapter, if it now goes on."""
        if not self.places:
            return None
        last = max(self.places)
        was, now = self.old.letters[last - 1], self.new.letters[self.places[last] - 1]
        is_edition = 2 * len({*self.old.letters[: last - 1]} - {*self.new.letters}) >= last
        least = LONGEST_IMPRINT if is_edition else LEAST_GROWTH
        return last if len(now) >= len(was) + least and now[-ENDING:] not in was else None

    @cached_property
    def has_grown(self) -> bool:
        if not self.keeps_all or self.new.length < self.old.length + LEAST_GROWTH:
            return False
        first = min(self.places)
        goes_on = self.lengthened or max(self.places.values()) < len(self.new.letters)
        return bool(goes_on) and self.places[first] - first <= MOST_PUT_BEFORE

    @property
    def is_omnibus(self) -> bool:
        """Whether the new text binds the old with other works: it heads a part, or the count starts again."""
        was, now = letters_of(self.old.book.title), letters_of(self.new.book.title)
        if 2 * len(commonprefix([was, now])) > min(len(was), len(now)):
            return False  # a serial's next volume
        titles = [each.title for each in self.new.book.chapters]
        after = titles[max(self.places.values()) :][:1]
        counts = [parse_heading(part) for title in after for part in title.split(", ")[:2]]
        starts_again = any(each and each.number == 1 for each in counts) and len(self.old.letters) > 1
        first = letters_of(titles[min(self.places.values()) - 1])
        return starts_again or was in first

    def relation(self, *, is_retitled: bool) -> Relation:
        """What the new text is to the old."""
        if "".join(self.old.letters) == "".join(self.new.letters):
            return "revised" if is_retitled else "same"
        back = Comparison(self.new, self.old)
        if self.has_grown:
            return "other" if is_retitled and self.is_omnibus else "grown"
        if back.has_grown:
            return "other" if is_retitled and back.is_omnibus else "older"
        if self.keeps_all:
            return "revised"
        shared = max(self.old.share(self.places), self.new.share(back.places))
        return "partial" if shared >= LEAST_FOUND else "other"
