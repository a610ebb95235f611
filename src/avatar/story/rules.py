"""The rule interpreter: which of a character's if-then rules a message sets off."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.profile import Rule
from avatar.store.embedding import Embedder
from avatar.text.prose import any_of, words

MOST_FIRING = 2
LEAST_LIKENESS = 0.5


def firing(rules: Sequence[Rule], message: str, embedder: Embedder) -> list[Rule]:
    """Those whose cue words the message holds, or whose example it is very like; highest priority first."""
    if not rules:
        return []
    vector = embedder([message])[0]
    fired = [
        rule
        for rule in rules
        if (any(map(words, rule.cues)) and any_of(", ".join(filter(words, rule.cues))).search(message))
        or _example(embedder.name, rule.example or rule.trigger) @ vector >= LEAST_LIKENESS
    ]
    return sorted(fired, key=lambda rule: -rule.priority)[:MOST_FIRING]


@cache
def _example(model: str, example: str) -> NDArray[np.float32]:
    return np.asarray(Embedder(model)([example])[0])
