"""Searches the notes that a character can know."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.notes import Note
from avatar.schemas.story import Scene
from avatar.store.embedding import rerank
from avatar.store.search import Search
from avatar.text.prose import stems

CANDIDATES = 30  # notes that the cross-encoder reads
PLACE_WEIGHT = 0.5  # of how well the text at the note's place matches
FIRST_STAGE_WEIGHT = 0.12
LEAST_RELEVANCE = -6.0
MOST_OVERLAP = 0.6  # of a note's words with those already chosen


class NoteSearch:
    def __init__(self, search: Search, notes: Sequence[tuple[Scene, Note]]) -> None:
        self.notes = notes
        self.terms = [set(stems(note.text)) for _, note in notes]
        middles = [(note.evidence.start + note.evidence.end) // 2 for _, note in notes]
        self.windows = np.searchsorted([window.start for window in search.windows], middles, "right") - 1

    def find(
        self, query: str, evidence: NDArray[np.float64], words: int, *, foreign: bool
    ) -> list[tuple[Scene, Note]]:
        """The best first, in about `words` words. `evidence` scores each window of the text."""
        if not self.notes:
            return []
        scores = PLACE_WEIGHT * evidence[self.windows]
        for term in sorted({*stems(query)}):
            holds = np.array([term in each for each in self.terms])
            scores = scores + holds * np.log(len(holds) / max(holds.sum(), 1))
        ranked = np.argsort(-scores, kind="stable")[:CANDIDATES]
        if not foreign:  # the cross-encoder reads only English
            relevance = rerank(query, [self.notes[each][1].text for each in ranked])
            order = np.argsort(-relevance - FIRST_STAGE_WEIGHT * scores[ranked], kind="stable")
            ranked = ranked[order[relevance[order] >= LEAST_RELEVANCE]]
        found, said = [], set[str]()
        for number in ranked:
            terms, length = self.terms[number], len(self.notes[number][1].text.split())
            if length <= words and len(terms & said) <= MOST_OVERLAP * len(terms):
                found.append(self.notes[number])
                said, words = said | terms, words - length
            elif length > words:
                break
        return found
