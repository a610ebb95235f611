"""Tells real danger from a bad day, play-acting and talk of the plot.

A capable model decides, unless the English classifier is sure. The embedded model takes much play-acting
for danger, and the classifier misses hints, so with a small model the two verdicts are added up.
"""

import math
from contextlib import suppress
from typing import Literal

from avatar.llm.base import Backend
from avatar.schemas.errors import ModelError
from avatar.schemas.model import Question, is_capable
from avatar.store.classifier import OTHER, classifier
from avatar.templates import render
from avatar.text.prose import sentences

# These were set on benchmarks/danger.csv.
DANGER = 0.33
SURELY_SAFE, SURELY_NOT = -0.2, 0.7  # scores beyond which a capable model is not asked
SWAY = 0.23  # the most that a small model can add to the score, or take from it
ENGLISH_LIFT = 0.33  # the most that it can add in English, which it reads better
SURE = 0.999  # the probability at which it does so
ACTED = 0.4

HARMLESS, GRAVE = ("everyday", "acting", "book"), ("warning", "danger")

Verdict = Literal["danger", "acted", "other"]  # acted: the user speaks as someone in the story


def assess(message: str, model: Backend | None, *, foreign: bool) -> Verdict:
    """If the model fails or refuses, the classifier decides: help does not wait on a model."""
    if model and is_capable(model):
        if foreign or SURELY_SAFE < _score(message, foreign=False) < SURELY_NOT:
            with suppress(ModelError):
                odds = _ask(message, model)
                return "danger" if _grave(odds) >= 0.5 else "acted" if odds["acting"] >= 0.5 else "other"
        model = None
    score = _score(message, foreign=foreign)
    lift = SWAY if foreign else ENGLISH_LIFT
    if model and DANGER - lift < score < DANGER + SWAY and not (foreign and model.english_only):
        with suppress(ModelError):
            # It goes by log-odds, since a small model is seldom unsure.
            verdict = _log_odds(_grave(_ask(message, model))) / _log_odds(SURE)
            score += verdict * (lift if verdict > 0 else SWAY)
    if score >= DANGER:
        return "danger"
    scores = classifier(__file__, "danger", foreign=foreign).scores([message])
    return "acted" if scores["play"] == max(scores.values()) >= ACTED else "other"


def _score(message: str, *, foreign: bool) -> float:
    """One sentence is enough to show danger, but only the whole message shows that it is fiction."""
    scores = classifier(__file__, "danger", foreign=foreign).scores
    whole = scores([message])
    parts = [message[start:end] for start, end in sentences(message)]
    danger = max(whole["danger"], scores(parts)["danger"]) if len(parts) > 1 else whole["danger"]
    return danger - (whole["play"] + whole["plot"] + whole[OTHER]) / 2


def _ask(message: str, model: Backend) -> dict[str, float]:
    [odds] = model.choose("", [Question(render(__file__, "danger", message=message), HARMLESS + GRAVE)])
    return dict(zip(HARMLESS + GRAVE, odds, strict=True))


def _grave(odds: dict[str, float]) -> float:
    return sum(odds[kind] for kind in GRAVE)


def _log_odds(probability: float) -> float:
    probability = min(SURE, max(1 - SURE, probability))
    return math.log(probability / (1 - probability))
