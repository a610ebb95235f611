"""The evaluation's judge: a natural language inference model that takes no part in profiles or chat."""

from collections.abc import Sequence

import numpy as np

from avatar.store.embedding import cross_encode
from avatar.text.prose import plain, sentences

JUDGE = "cross-encoder/nli-deberta-v3-xsmall"
ENTAILMENT = 1  # its labels are contradiction, entailment and neutral
IGNORANCE = ("I do not know.", "I do not remember.", "I have not heard of it.")
OPENING = 2  # sentences


def entailment(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """The probability that each premise entails its hypothesis."""
    odds = np.exp(cross_encode(JUDGE, pairs))
    return [float(each) for each in odds[:, ENTAILMENT] / odds.sum(axis=1)]


def disclaims(reply: str) -> bool:
    """Whether it opens by saying that the speaker does not know."""
    opening = [plain(reply[start:end]) for start, end in sentences(reply)[:OPENING]]
    return (
        bool(opening) and max(entailment([(each, claim) for each in opening for claim in IGNORANCE])) >= 0.5
    )
