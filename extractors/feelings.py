"""Counts the words of feeling and judgement in a sentence."""

import re
import tomllib
from pathlib import Path

from avatar.schemas.profile import EMOTIONS, Emotion
from avatar.text.prose import any_of

_CUES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_DENIAL = re.compile(r"\b(?:no|not|never|without) (?:\w+ )?$", re.IGNORECASE)
_EMOTIONS = {emotion: any_of(_CUES["emotions"][emotion]) for emotion in EMOTIONS}
_JUDGEMENTS = [any_of(cues) for cues in _CUES["judgements"].values()]


def emotions_in(text: str) -> dict[Emotion, int]:
    return {emotion: len(cues.findall(text)) for emotion, cues in _EMOTIONS.items()}


def judgements_in(text: str) -> tuple[int, int]:
    """How many words of praise, and how many of blame, leaving out those that are denied."""
    counts = [0, 0]
    for side, cues in enumerate(_JUDGEMENTS):
        for found in cues.finditer(text):
            denied = bool(_DENIAL.search(text[max(0, found.start() - 24) : found.start()]))
            counts[side] += not denied
    return counts[0], counts[1]
