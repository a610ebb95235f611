"""Searches a book's notes."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.manifest import MULTILINGUAL_MODEL
from avatar.schemas.notes import Note
from avatar.store.embedding import Embedder, embed_once
from avatar.story.view import Story, View
from avatar.text.terms import terms

PEOPLE_WEIGHT = 0.15  # for naming all whom the query names
WORD_WEIGHT = 0.015  # times a shared word's rarity
BLOCK = 32  # notes whose vectors are kept together, so that later chapters leave the earlier ones alone

_NAME = re.compile(r"(?:(?:Mr|Mrs|Miss)\.? )?\0(?: \0)*")


def without_names(story: Story, text: str) -> str:
    """People's names would outweigh the rest of a short sentence, so they are matched apart."""
    return _NAME.sub("someone", story.names.people_masked(text, "\0"))


def _embedder(story: Story) -> Embedder:
    return Embedder() if story.language == "en" else Embedder(MULTILINGUAL_MODEL)


@lru_cache(maxsize=2)
def note_vectors(story: Story) -> NDArray[np.float32]:
    texts = [without_names(story, note.key or note.text) for row in story.notes for note in row.notes]
    blocks = [embed_once(texts[at : at + BLOCK], _embedder(story)) for at in range(0, len(texts), BLOCK)]
    return np.concatenate(blocks) if blocks else np.zeros((0, 0), np.float32)


class NoteSearch:
    def __init__(self, view: View, notes: Sequence[Note]) -> None:
        self.view, self.notes = view, notes
        self.terms = [set(terms(f"{note.text} {note.key or ''}", view.story.language)) for note in notes]
        every = (note for row in view.story.notes for note in row.notes)
        rows = {id(note): row for row, note in enumerate(every)}
        self.rows = [rows[id(note)] for note in notes]

    def scores(self, query: str) -> NDArray[np.float64]:
        """Each note's cosine with the query, and more for the people and rare words that they share."""
        if not self.notes:
            return np.zeros(0)
        matter = without_names(self.view.story, query)
        cosines = note_vectors(self.view.story)[self.rows] @ _embedder(self.view.story)([matter])[0]
        people = {each.name for each in self.view.mentioned(query)}
        named = np.array([len(people & {*note.people}) for note in self.notes]) / max(len(people), 1)
        scores = cosines + PEOPLE_WEIGHT * named
        for term in sorted({*terms(matter, self.view.story.language)}):
            holds = np.array([term in each for each in self.terms])
            scores += WORD_WEIGHT * holds * np.log(len(holds) / max(holds.sum(), 1))
        return np.asarray(scores)

    def best(self, query: str, count: int) -> list[Note]:
        return [self.notes[number] for number in np.argsort(-self.scores(query), kind="stable")[:count]]
