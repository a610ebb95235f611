"""Russell's circumplex: the same feelings as Plutchik's eight, seen as valence and arousal."""

import cmath
import math
from collections.abc import Mapping

from avatar.memory.emotion import Levels
from avatar.schemas.profile import Emotion

AXES = ("valence", "arousal")
# Degrees from pleasant towards aroused, after Russell (1980), by the nearest of his words.
ANGLES: dict[Emotion, float] = {
    "joy": 10,
    "anticipation": 50,
    "surprise": 70,
    "anger": 100,
    "fear": 115,
    "disgust": 165,
    "sadness": 210,
    "trust": 320,
}
DIRECTIONS = {axis: cmath.rect(1, math.radians(angle)) for axis, angle in ANGLES.items()}


def position(levels: Levels) -> dict[str, float]:
    """Each from -1 to 1. Only what stands out from the mean counts, so even feelings cancel."""
    mean = sum(levels.values()) / len(levels)
    point = sum((level - mean) * DIRECTIONS[axis] for axis, level in levels.items())
    point /= max(1, abs(point))
    return {"valence": point.real, "arousal": point.imag}


def as_changes(move: Mapping[str, float]) -> Levels:
    """A move on the circle, as a rise of the emotions that lie that way."""
    step = complex(move.get("valence", 0), move.get("arousal", 0))
    shares = {
        axis: max(0.0, (step * direction.conjugate()).real) ** 4 for axis, direction in DIRECTIONS.items()
    }
    total = sum(shares.values())
    return {axis: min(1.0, abs(step)) * share / total for axis, share in shares.items() if share}
