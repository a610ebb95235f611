"""Searches the notes that a character can know."""

import re

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.notes import Note
from avatar.schemas.story import Scene
from avatar.store.embedding import MULTILINGUAL_MODEL, Embedder, embed_once
from avatar.story.view import Story, View
from avatar.text.prose import stems

LEAST_COSINE = 0.25
PEOPLE_WEIGHT = 0.15  # for naming all whom the query names
WORD_WEIGHT = 0.015  # times a shared word's rarity
MOST_OVERLAP = 0.6  # of a note's words with those already chosen

_NAME = re.compile(r"(?:(?:Mr|Mrs|Miss)\.? )?\0(?: \0)*")


def without_names(story: Story, text: str) -> str:
    """People's names would outweigh the rest of a short sentence, so they are matched apart."""
    return _NAME.sub("someone", story.names.people_masked(text, "\0"))


def note_vectors(story: Story, embedder: Embedder) -> NDArray[np.float32]:
    texts = [without_names(story, note.key or note.text) for row in story.notes for note in row.notes]
    return embed_once(texts, embedder) if texts else np.zeros((0, 0), np.float32)


class NoteSearch:
    def __init__(self, view: View, name: str | None, embedder: Embedder) -> None:
        self.view, self.embedder = view, embedder
        self.notes = view.notes_known_to(name)
        self.terms = [set(stems(f"{note.text} {note.key or ''}")) for _, note in self.notes]
        places = {id(note): at for at, note in enumerate(note for row in view.notes for note in row.notes)}
        self.rows = [places[id(note)] for _, note in self.notes]  # in `note_vectors`
        self._vectors: dict[bool, NDArray[np.float32]] = {}

    def find(self, query: str, words: int, *, foreign: bool) -> list[tuple[Scene, Note]]:
        """The best first, in about `words` words."""
        if not self.notes:
            return []
        story, embedder = self.view.story, Embedder(MULTILINGUAL_MODEL) if foreign else self.embedder
        if foreign not in self._vectors:
            self._vectors[foreign] = note_vectors(story, embedder)[self.rows]
        cosines = self._vectors[foreign] @ embedder([matter := without_names(story, query)])[0]
        people = {each.name for each in self.view.mentioned(query)}
        named = np.array([len(people & {*note.people}) for _, note in self.notes]) / max(len(people), 1)
        scores = cosines + PEOPLE_WEIGHT * named
        for term in sorted({*stems(matter)}):
            holds = np.array([term in each for each in self.terms])
            scores += WORD_WEIGHT * holds * np.log(len(holds) / max(holds.sum(), 1))
        found, said = [], set[str]()
        for number in np.argsort(-scores, kind="stable") if cosines.max() >= LEAST_COSINE else ():
            terms, length = self.terms[number], len(self.notes[number][1].text.split())
            if length > words:
                break
            if len(terms & said) <= MOST_OVERLAP * len(terms):
                found.append(self.notes[number])
                said, words = said | terms, words - length
        return found
