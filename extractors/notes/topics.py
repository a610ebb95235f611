"""Sorts notes by what they tell: age, work, home, looks, past, or none of these. People are Ada and Owen."""

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.notes import TOPICS
from avatar.store.classifier import classifier

LEAST_SCORE = 0.42  # of a label in examples/notes.toml
SURE_TOPIC = 0.55
LEAST_FOR_TOPICS = 0.7


def topic_scores(texts: list[str]) -> dict[str, NDArray[np.float64]]:
    """For each label, the score of each text."""
    model = classifier(__file__, "notes")
    return dict(zip(model.labels, model.table(texts).T, strict=True))


def labels_of(texts: list[str]) -> list[str | None]:
    """A sentence that tells both age and looks scores half for each, so the topics count together too."""
    columns, found = topic_scores(texts) if texts else {}, list[str | None]()
    for number in range(len(texts)):
        scores = {label: column[number] for label, column in columns.items()}
        best = max(scores, key=scores.__getitem__)
        together = sum(max(0, scores[each]) for each in TOPICS)
        is_doubtful = best in TOPICS and scores[best] < SURE_TOPIC and together < LEAST_FOR_TOPICS
        found.append(best if scores[best] >= LEAST_SCORE and not is_doubtful else None)
    return found
