"""The rule interpreter: which of a character's if-then rules a message sets off."""

from collections.abc import Sequence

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
    vectors = embedder([message, *(TRIGGERS[rule.trigger_id].like for rule in known)])
    fired = [
        rule
        for rule, likeness in zip(known, vectors[1:] @ vectors[0], strict=True)
        if likeness >= LEAST_LIKENESS or TRIGGERS[rule.trigger_id].cues.search(message)
    ]
    return sorted(fired, key=lambda rule: -rule.priority)[:MOST_FIRING]
