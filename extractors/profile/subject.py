"""The character being profiled, with what the book has of them."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.schemas.dialogue import Character
from avatar.text.prose import plain

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]

MOST_STATEMENTS = 2500


def spread(passages: Sequence[Sentence], count: int) -> list[Sentence]:
    """At most `count` of them, evenly from first to last."""
    if len(passages) <= count:
        return list(passages)
    return [passages[round(index)] for index in np.linspace(0, len(passages) - 1, count)]


class Subject:
    def __init__(self, annotated: AnnotatedBook, character: Character, embed: Embed) -> None:
        self.annotated, self.character, self.embed = annotated, character, embed
        self.id = character.character_id
        self.said = annotated.said_by(character)
        self.told = annotated.told_of(character)

    def name(self, passages: Sequence[Sentence]) -> str:
        """The name by which these passages know the character."""
        return self.annotated.name(self.id, max((each.chapter for each in passages), default=0))

    @cached_property
    def statements(self) -> list[Sentence]:
        """Sentences in the character's own words, long enough to mean something alone."""
        narrated = [each for each in self.told if self.annotated.narrator_at(each.start) == self.id]
        own = sorted([*self.said, *narrated], key=lambda each: each.start)
        return spread([each for each in own if 7 <= each.length <= 45], MOST_STATEMENTS)

    @cached_property
    def vectors(self) -> Vectors:
        return self.embed([plain(statement.text) for statement in self.statements])

    def likeness(self, examples: Sequence[str]) -> Vectors:
        """The cosine of each example (rows) with each statement (columns)."""
        if not self.statements:
            return np.zeros((len(examples), 0), np.float32)
        return self.embed(examples) @ self.vectors.T

    def most_like(self, example: str, cues: re.Pattern[str], count: int) -> list[Sentence]:
        """From speech and narration both, preferring sentences that hold a cue."""
        cued = [
            each for each in [*self.told, *self.said] if 7 <= each.length <= 45 and cues.search(each.text)
        ]
        pool = spread(cued, 150) or self.statements
        if not pool:
            return []
        vectors = self.embed([example, *(plain(each.text) for each in pool)])
        # The narrator's word for someone is better evidence than their own.
        likeness = vectors[1:] @ vectors[0] + [0.1 * (not each.spoken) for each in pool]
        return [pool[index] for index in np.argsort(-likeness, kind="stable")[:count]]
