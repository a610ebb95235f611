"""Finds passages by keywords and embeddings together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.book import Chapter
from avatar.schemas.manifest import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL, STATIC_MODEL
from avatar.schemas.story import Chunk, Passage
from avatar.store.book import BookFiles
from avatar.store.embedding import Embedder, rerank
from avatar.store.index import VectorIndex
from avatar.store.keywords import Keywords, Scores
from avatar.text.language import detect_language, language_name
from avatar.text.prose import plain
from avatar.text.terms import terms
from avatar.text.windows import CHUNK_WINDOWS, windows

NEIGHBOURS = 200
COSINE_WEIGHT = 5.3
USUAL_SPREAD = 0.35  # from the nearest cosine to the last
MOST_STATIC_WEIGHT = 10.0  # those vectors add less to the keywords
FOREIGN_COSINE_WEIGHT = 20.0  # keywords are of no help there
SURE = 0.8
REREAD = 20
REREAD_WEIGHT = 0.5
SOFTENING = 0.6
EDGE_LOSS = 0.4
NO_BEARING, MEANING_WEIGHT, TERMS_WEIGHT = -11.0, 8.0, 14.0


class Search:
    def __init__(self, files: BookFiles) -> None:
        files.require("chapters", "index")
        self.files, self.language = files, files.manifest.language
        self.embedder = Embedder(files.manifest.embedding_model)
        self.text = files.text()
        self.windows = windows(self.text, files.read(Chapter))
        self.index = VectorIndex(files, self.embedder, self.text, self.windows)
        self.multilingual_index = (
            self.index
            if self.embedder.name == MULTILINGUAL_MODEL
            else VectorIndex(files, Embedder(MULTILINGUAL_MODEL), self.text, self.windows)
        )
        self.chapters = np.array([window.chapter for window in self.windows])
        # Chunks and passages as ranges of windows. A passage may begin at any window of a chapter.
        starts = [window.start for window in self.windows]
        self.chunks = np.searchsorted(starts, [(chunk.start, chunk.end) for chunk in files.read(Chunk)])

    @cached_property
    def keywords(self) -> Keywords:
        return Keywords(self.text, self.windows, self.language)

    @cached_property
    def passages(self) -> NDArray[np.int64]:
        first = np.arange(len(self.windows))
        whole = (first + CHUNK_WINDOWS <= self.keywords.last) | (first == self.keywords.first)
        return np.asarray(np.stack([first, np.minimum(first + CHUNK_WINDOWS, self.keywords.last)], 1)[whole])

    def evidence(
        self, query: str, position: int, cosine_weight: float = COSINE_WEIGHT, *, foreign: bool = False
    ) -> Scores:
        """Roughly the log-odds that each window up to a position holds the answer."""
        nearest = (self.multilingual_index if foreign else self.index).nearest(query, position, NEIGHBOURS)
        cosines = np.full(len(self.windows), min(nearest.values(), default=0.0))
        cosines[list(nearest)] = list(nearest.values())
        # The weights were fitted to that model.
        if not foreign and self.embedder.name != DEFAULT_EMBEDDING_MODEL:
            cosines *= USUAL_SPREAD / (np.ptp(cosines) or 1)
        if not foreign and self.embedder.name == STATIC_MODEL:
            cosine_weight = min(cosine_weight, MOST_STATIC_WEIGHT)
        return np.asarray(self.keywords.scores(query) + cosine_weight * cosines)

    def find(self, query: str, position: int, count: int, offset: int | None = None) -> list[Passage]:
        """The best passages up to a position, and in the next chapter up to `offset`."""
        position += offset is not None
        end = offset or len(self.text)
        is_begun = np.array([window.start < end for window in self.windows])
        weights = ((self.chapters <= position) & is_begun).astype(np.float64)
        if not weights.any() or not query.strip():
            return []
        foreign = detect_language(query, self.language) != language_name(self.language)
        evidence = self.evidence(
            query, position, FOREIGN_COSINE_WEIGHT if foreign else COSINE_WEIGHT, foreign=foreign
        )
        if self.language == "en" and not foreign:  # the cross-encoder reads only English
            evidence += self._second_look(query, _shares(evidence, weights))
        # With no more chunks than are asked for, there is nothing to choose: they are the answer.
        chunks = self.chunks[self.chapters[self.chunks[:, 0]] <= position]
        passages = chunks if len(chunks) <= count else self.passages
        return self._cover(_shares(SOFTENING * evidence, weights), passages, count, end)

    def relevance(self, query: str, passages: Sequence[str]) -> Scores:
        """The log-odds that each passage answers a query in the book's language.

        The cross-encoder reads only English. Elsewhere meaning and shared rare terms are put on its scale.
        """
        if self.language == "en" or not passages:
            return np.asarray(rerank(query, passages), np.float64)
        weights = {term: self.keywords.rarity(term) for term in terms(query, self.language)}
        shared = [sum(weights.get(t, 0) for t in sorted({*terms(each, self.language)})) for each in passages]
        embed = Embedder(MULTILINGUAL_MODEL)
        cosines = embed(passages, "document") @ embed([query])[0]
        shares = np.array(shared) / max(sum(weights.values()), 1)
        return np.asarray(NO_BEARING + MEANING_WEIGHT * cosines + TERMS_WEIGHT * shares)

    def _second_look(self, query: str, shares: Scores) -> Scores:
        """Where no one place stands out, a cross-encoder reads the likeliest windows with the query."""
        change = np.zeros(len(shares))
        best = [int(number) for number in np.argsort(-shares, kind="stable")[:REREAD] if shares[number]]
        if shares[max(0, best[0] - 2) : best[0] + 3].sum() < SURE:
            scores = rerank(
                query, [plain(self.text[self.windows[n].start : self.windows[n].end]) for n in best]
            )
            change[best] = REREAD_WEIGHT * (scores - np.median(scores))
        return change

    def _cover(self, shares: Scores, passages: NDArray[np.int64], count: int, limit: int) -> list[Passage]:
        """Take the passage with most of the probability that is left, again and again."""
        first, last = passages.T
        # A window at a cut edge counts for less, since its context is missing.
        cut_start = (first > self.keywords.first[first]) * EDGE_LOSS
        cut_end = (last < self.keywords.last[first]) * EDGE_LOSS
        hits: list[Passage] = []
        while len(hits) < count and shares.any():
            running = np.concatenate([[0], np.cumsum(shares)])
            best = np.argmax(
                running[last] - running[first] - cut_start * shares[first] - cut_end * shares[last - 1]
            )
            inside = slice(first[best], last[best])
            windows = self.windows[inside]
            start, end, chapter = windows[0].start, min(windows[-1].end, limit), windows[0].chapter
            score = round(float(shares[inside].sum()), 4)
            passage = Passage(chapter=chapter, start=start, end=end, text=self.text[start:end], score=score)
            hits.append(passage)
            shares[inside] = 0
        return sorted(hits, key=lambda hit: -hit.score)


def _shares(evidence: Scores, weights: Scores) -> Scores:
    odds = np.exp(np.clip(evidence - evidence[weights > 0].max(), -20, 0)) * weights
    return np.asarray(odds / odds.sum())
