"""The rule interpreter: which of a character's if-then rules a message sets off."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.profile import Rule
from avatar.store.embedding import Embedder
from avatar.text.triggers import TRIGGERS

MOST_FIRING = 2
LEAST_LIKENESS = 0.5


def firing(rules: Sequence[Rule], message: str, embedder: Embedder) -> list[Rule]:
    """Those whose cue words the message holds, or whose example it is very like; highest priority first."""
    known = [rule for rule in rules if rule.trigger_id in TRIGGERS]
    if not known:
        return []
    vector = embedder([message])[0]
    fired = [
        rule
        for rule in known
        if TRIGGERS[rule.trigger_id].cues.search(message)
        or _example(embedder.name, rule.trigger_id) @ vector >= LEAST_LIKENESS
    ]
    return sorted(fired, key=lambda rule: -rule.priority)[:MOST_FIRING]


@cache
def _example(model: str, trigger_id: str) -> NDArray[np.float32]:
    return np.asarray(Embedder(model)([TRIGGERS[trigger_id].like])[0])
