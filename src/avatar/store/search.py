"""Finds passages by keywords and embeddings together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from avatar.console import note
from avatar.schemas.book import Chapter
from avatar.schemas.story import Chunk, Passage
from avatar.store.book import BookFiles
from avatar.store.embedding import MULTILINGUAL_MODEL, Embedder
from avatar.store.index import VectorIndex
from avatar.store.keywords import Keywords, Scores
from avatar.text.language import is_foreign
from avatar.text.windows import windows

NEIGHBOURS = 200
REACHES = (0, 1, 4, 1000)  # windows either side; the last takes in the chapter
KEYWORD_WEIGHTS = np.array([0.2, 0.2, 0.1, 0.1])
COSINE_WEIGHT = 8.0


@dataclass(frozen=True)
class Hit:
    passage: Passage
    centre: int  # the offset in the text of its best window's middle


class Search:
    def __init__(self, files: BookFiles) -> None:
        files.require("chapters", "index")
        self.files = files
        self.embedder = Embedder(files.manifest.settings.embedding_model)
        self.text = files.text()
        self.chunks = files.read(Chunk)
        self.windows = windows(self.text, files.read(Chapter))
        self.keywords = Keywords(self.text, self.windows)
        self.chapters = np.array([window.chapter for window in self.windows])
        starts = [window.start for window in self.windows]
        self.first = np.searchsorted(starts, [chunk.start for chunk in self.chunks])
        self.last = np.searchsorted(starts, [chunk.end for chunk in self.chunks])

    def is_foreign(self, query: str) -> bool:
        return is_foreign(query, self.keywords.postings)

    @cached_property
    def english(self) -> VectorIndex:
        return self._built(self.embedder.name)

    @cached_property
    def multilingual(self) -> VectorIndex:
        return self._built(MULTILINGUAL_MODEL)

    def _built(self, model: str) -> VectorIndex:
        index = VectorIndex(self.files, Embedder(model))
        if not index.is_built:
            note(f"Indexing {self.files.id} with {model}. This happens once.")
            index.build(self.text, self.windows)
        return index

    def index_for(self, query: str) -> VectorIndex:
        return self.multilingual if self.is_foreign(query) else self.english

    def find(self, query: str, position: int, count: int, favour: Scores | None = None) -> list[Hit]:
        """The best chunks up to a position. `favour` weighs each window, and 0 rules it out."""
        weights = (self.chapters <= position) * (1.0 if favour is None else favour)
        if not weights.any() or not query.strip():
            return []
        evidence = np.where(weights > 0, self._evidence(query, position), -np.inf)
        odds = np.exp(np.maximum(evidence - evidence.max(), -30)) * weights
        return self._cover(odds / odds.sum(), count)

    def _evidence(self, query: str, position: int) -> Scores:
        """Roughly the log-odds that each window holds the answer."""
        index = self.index_for(query)
        nearest = index.nearest(index.embedder([query])[0], position, NEIGHBOURS)
        cosines = np.full(len(self.windows), min(nearest.values(), default=0.0))
        cosines[list(nearest)] = list(nearest.values())
        return np.asarray(KEYWORD_WEIGHTS @ self.keywords.scores(query, REACHES) + COSINE_WEIGHT * cosines)

    def _cover(self, shares: Scores, count: int) -> list[Hit]:
        """Take the chunk with most of the probability that is left, again and again."""
        hits: list[Hit] = []
        while len(hits) < count and shares.any():
            running = np.concatenate([[0], np.cumsum(shares)])
            best = int(np.argmax(running[self.last] - running[self.first]))
            chunk, inside = self.chunks[best], slice(self.first[best], self.last[best])
            window = self.windows[inside.start + int(np.argmax(shares[inside]))]
            passage = Passage(
                **chunk.model_dump(exclude={"present"}), score=round(float(shares[inside].sum()), 4)
            )
            hits.append(Hit(passage, (window.start + window.end) // 2))
            shares[inside] = 0
        return hits
