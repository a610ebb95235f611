"""Stores a passage without its words, so that it can be found again in another edition.

An anchor is `chapter:place:length:head:tail`. The first three count chapters and letters, and the last two
are hashes of the letters with which the passage opens and closes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.record import Span
from avatar.text.letters import Letters

WINDOW = 24  # letters in a hash. A shorter passage's takes in those beside it.
MULTIPLIER = 0x01000193
LEEWAY = 0.25  # of a passage's length, by which editions may differ
MOST_VOTES = 20  # places of one hash that are looked at

ANCHOR = re.compile(r"(\d{1,6}):(\d{1,9}):(\d{1,9}):([0-9a-f]{8}):([0-9a-f]{8})")
_OPENING, _CLOSING = "“‘\"'_([「『（„¿¡", ".,;:!?…”’\"'_)]。，、！？」』）"


class Anchors:
    def __init__(self, text: str, chapters: Sequence[Span]) -> None:
        self.text, self.chapters = text, chapters

    @cached_property
    def letters(self) -> list[Letters]:
        return [Letters(self.text, each.start, each.end) for each in self.chapters]

    @cached_property
    def hashes(self) -> list[NDArray[np.uint32]]:
        """For each chapter, of the window that ends before each letter, and on past the last."""
        found = []
        for letters in self.letters:
            padded = f"{' ' * WINDOW}{letters.stream}{' ' * WINDOW}"
            codes = np.frombuffer(padded.encode("utf-32-le"), np.uint32)
            hashes = np.zeros(len(codes) - WINDOW + 1, np.uint32)
            for step in range(WINDOW):
                hashes = hashes * np.uint32(MULTIPLIER) + codes[step : step + len(hashes)]
            found.append(hashes)
        return found

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """Every hash in the book, sorted, and its chapter."""
        hashes = np.concatenate(self.hashes)
        chapters = np.repeat(np.arange(1, len(self.hashes) + 1), [len(each) for each in self.hashes])
        order = np.argsort(hashes, kind="stable")
        return hashes[order], chapters[order]

    def write(self, span: Span) -> str:
        letters, hashes = self.letters[span.chapter - 1], self.hashes[span.chapter - 1]
        first, stop = letters.at(span.start), letters.at(span.end)
        return f"{span.chapter}:{first}:{stop - first}:{hashes[first + WINDOW]:08x}:{hashes[stop]:08x}"

    def chapter_of(self, anchors: Iterable[str]) -> int | None:
        """The one that has most of their ends. Words that many chapters have count for little."""
        hashes, chapters = self._index
        votes = defaultdict[int, float](float)
        for end in _ends(anchors):
            first, stop = np.searchsorted(hashes, end), np.searchsorted(hashes, end, "right")
            for chapter in dict.fromkeys(chapters[first:stop][:MOST_VOTES].tolist()):
                votes[chapter] += 1 / int(stop - first)
        return max(votes, key=votes.__getitem__, default=None)

    def has_all(self, anchors: Iterable[str], chapter: int) -> bool:
        return bool(np.isin(_ends(anchors), self.hashes[chapter - 1]).all())

    def find(self, anchor: str, chapter: int) -> Span | None:
        """Either end will do. Of several fits, the nearest to where it was is taken."""
        if not (found := ANCHOR.fullmatch(anchor)):
            return None
        place, length = int(found[2]), int(found[3])
        letters, hashes = self.letters[chapter - 1], self.hashes[chapter - 1]
        heads = (np.flatnonzero(hashes == int(found[4], 16)) - WINDOW).tolist()
        tails = np.flatnonzero(hashes == int(found[5], 16)).tolist()
        if not (starts := heads or [tail - length for tail in tails]):
            return None
        first: int = min(starts, key=lambda at: abs(at - place))
        stop = min(tails, key=lambda at: abs(at - first - length), default=first + length)
        stop = stop if abs(stop - first - length) <= LEEWAY * length else first + length
        first, stop = max(first, 0), min(stop, len(letters.stream))
        if first >= stop:
            return None
        (start, end), bounds = letters.span(first, stop), self.chapters[chapter - 1]
        while start > bounds.start and self.text[start - 1] in _OPENING:
            start -= 1
        while end < bounds.end and self.text[end] in _CLOSING:
            end += 1
        return Span(chapter=chapter, start=start, end=end)


def _ends(anchors: Iterable[str]) -> NDArray[np.uint32]:
    found = filter(None, map(ANCHOR.fullmatch, anchors))
    return np.array([int(end, 16) for each in found for end in (each[4], each[5])], np.uint32)
