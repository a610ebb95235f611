"""Keyword search over a book's windows: BM25 at several widths, and the best single sentence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.record import Span
from avatar.text.prose import sentences
from avatar.text.terms import phrases, terms

SATURATION = 1.2
# Windows either side, and the weight of a match within them. The last reach takes in the chapter.
REACHES = {1: 0.28, 4: 0.37, 10_000: 0.40}
SENTENCE_WEIGHT = 0.24
PHRASE_WEIGHT = 0.065

Scores = NDArray[np.float64]


class Keywords:
    def __init__(self, text: str, windows: Sequence[Span], language: str = "en") -> None:
        self.language = language
        self.in_windows = _postings(terms(text[window.start : window.end], language) for window in windows)
        chapters = np.array([window.chapter for window in windows])
        self.first = np.searchsorted(chapters, chapters, "left")  # of each window's chapter
        self.last = np.searchsorted(chapters, chapters, "right")
        spans = sentences(text, windows[0].start, windows[-1].end)
        self.in_sentences = _postings(
            {*terms(text[a:b], language), *phrases(text[a:b], language)} for a, b in spans
        )
        middles = [(start + end) // 2 for start, end in spans]
        self.window_of = np.searchsorted([window.start for window in windows], middles, "right") - 1

    def scores(self, query: str) -> Scores:
        """Roughly the log-odds that each window holds the answer."""
        wanted = set(terms(query, self.language))
        best = np.pad(self._best_sentence(wanted), 1)
        nearby = np.maximum.reduce([best[:-2], best[1:-1], best[2:]])
        wide = sum(weight * self._bm25(wanted, reach) for reach, weight in REACHES.items())
        return np.asarray(
            wide
            + SENTENCE_WEIGHT * nearby
            + PHRASE_WEIGHT * self._best_sentence(phrases(query, self.language))
        )

    def rarity(self, term: str) -> float:
        return float(np.log(len(self.first) / len(self.in_windows[term]))) if term in self.in_windows else 0

    def _bm25(self, terms: set[str], reach: int) -> Scores:
        size = len(self.first)
        low = np.maximum(np.arange(size) - reach, self.first)
        high = np.minimum(np.arange(size) + reach + 1, self.last)
        scores = np.zeros(size)
        for term in sorted(terms & self.in_windows.keys()):
            running = np.concatenate([[0], np.cumsum(np.bincount(self.in_windows[term], minlength=size))])
            near = running[high] - running[low]
            scores += (
                np.log(1 + size / np.count_nonzero(near)) * near * (SATURATION + 1) / (near + SATURATION)
            )
        return scores

    def _best_sentence(self, terms: set[str]) -> Scores:
        by_sentence, by_window = np.zeros(len(self.window_of)), np.zeros(len(self.first))
        for term in sorted(terms & self.in_sentences.keys()):
            by_sentence[self.in_sentences[term]] += np.log(len(by_sentence) / len(self.in_sentences[term]))
        np.maximum.at(by_window, self.window_of, by_sentence)
        return by_window


def _postings(documents: Iterable[Iterable[str]]) -> dict[str, list[int]]:
    postings = defaultdict(list)
    for number, document in enumerate(documents):
        for term in document:
            postings[term].append(number)
    return postings
