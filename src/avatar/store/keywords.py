"""Keyword search: BM25 over a book's windows, at several widths."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.record import Span
from avatar.text.prose import stems

SATURATION = 1.2

Scores = NDArray[np.float64]


class Keywords:
    def __init__(self, text: str, windows: Sequence[Span]) -> None:
        self.postings: dict[str, dict[int, int]] = defaultdict(dict)
        for number, window in enumerate(windows):
            for word, count in Counter(stems(text[window.start : window.end])).items():
                self.postings[word][number] = count
        chapters = np.array([window.chapter for window in windows])
        self.first = np.searchsorted(chapters, chapters, "left")  # of each window's chapter
        self.last = np.searchsorted(chapters, chapters, "right")

    def scores(self, query: str, reaches: Sequence[int]) -> Scores:
        """A row for each reach: the score of every window, with so many neighbours either side."""
        size = len(self.first)
        places = np.arange(size)
        bounds = [
            (np.maximum(places - reach, self.first), np.minimum(places + reach + 1, self.last))
            for reach in reaches
        ]
        scores = np.zeros((len(reaches), size))
        for word in sorted(set(stems(query)) & self.postings.keys()):
            counts = np.zeros(size + 1)
            counts[[number + 1 for number in self.postings[word]]] = list(self.postings[word].values())
            running = np.cumsum(counts)
            for row, (low, high) in zip(scores, bounds, strict=True):
                near = running[high] - running[low]
                rarity = np.log(1 + size / np.count_nonzero(near))
                row += rarity * near * (SATURATION + 1) / (near + SATURATION)
        return scores
