"""The arithmetic of Plutchik's wheel. No clock, store or model is involved."""

import json
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import EMOTIONS, Emotion, Snapshot, Trait, TraitName

Levels = dict[Emotion, float]

# EMOTIONS goes round the wheel, so neighbours are adjacent and opposites are four apart.
OPPOSITE = dict(zip(EMOTIONS, EMOTIONS[4:] + EMOTIONS[:4], strict=True))
NEIGHBOURS = list(zip(EMOTIONS, EMOTIONS[1:] + EMOTIONS[:1], strict=True))
BLEND_NAMES = "love submission awe disapproval remorse contempt aggressiveness optimism"
BLENDS = dict(zip(BLEND_NAMES.split(), NEIGHBOURS, strict=True))

DAMPING = 0.5  # the share of a rise that its opposite loses
NOTICED, CLEAR, STRONG = 0.3, 0.5, 0.75
REACH = 2.5  # a change, however often repeated, lifts an axis only this many times its size past NOTICED
RESTING = 0.15
SNAPSHOT_SHARE = 0.5
# How far each trait, at its extreme, moves the resting level.
LEANINGS: dict[TraitName, Levels] = {
    "openness": {"anticipation": 0.15, "surprise": 0.05},
    "conscientiousness": {"anticipation": 0.05, "surprise": -0.05},
    "extraversion": {"joy": 0.15, "sadness": -0.05},
    "agreeableness": {"trust": 0.15, "anger": -0.1, "disgust": -0.1},
    "neuroticism": {"fear": 0.15, "sadness": 0.1, "anger": 0.05, "joy": -0.05},
}
WORDS: dict[Emotion, tuple[str, str, str]] = {
    "joy": ("content", "cheerful", "delighted"),
    "trust": ("at ease", "trusting", "devoted"),
    "fear": ("uneasy", "afraid", "terrified"),
    "surprise": ("puzzled", "surprised", "amazed"),
    "sadness": ("wistful", "sad", "grief-stricken"),
    "disgust": ("put off", "disgusted", "revolted"),
    "anger": ("annoyed", "angry", "furious"),
    "anticipation": ("interested", "eager", "keenly intent"),
}


def clamped(levels: Mapping[Emotion, float]) -> Levels:
    return {axis: min(1.0, max(0.0, levels[axis])) for axis in EMOTIONS}


def baseline(big_five: Mapping[TraitName, Trait] | None = None, snapshot: Snapshot | None = None) -> Levels:
    levels = dict.fromkeys(EMOTIONS, RESTING)
    for name, trait in (big_five or {}).items():
        for axis, reach in LEANINGS[name].items():
            levels[axis] += reach * (2 * trait.score - 1)
    for axis, level in (snapshot.emotions if snapshot else {}).items():
        levels[axis] += SNAPSHOT_SHARE * (level - levels[axis])
    return clamped(levels)


def changed(levels: Levels, deltas: Mapping[Emotion, float]) -> Levels:
    """A rise also lowers the opposite, unless that has a change of its own."""
    damped = {OPPOSITE[axis]: -DAMPING * delta for axis, delta in deltas.items() if delta > 0}
    moves = {**damped, **deltas}
    return clamped({axis: levels[axis] + moves.get(axis, 0.0) for axis in EMOTIONS})


def tempered(levels: Levels, deltas: Levels) -> Levels:
    """Slight things, however many, do not add up to a passion."""
    room = {axis: max(0.0, NOTICED + REACH * delta - levels[axis]) for axis, delta in deltas.items()}
    return {axis: min(delta, room[axis]) for axis, delta in deltas.items()}


def decayed(levels: Levels, rest: Levels, half_lives: float) -> Levels:
    left = 0.5 ** max(0.0, half_lives)  # a clock set back stirs nothing up
    return clamped({axis: rest[axis] + (levels[axis] - rest[axis]) * left for axis in EMOTIONS})


def blends(levels: Levels) -> dict[str, float]:
    """Each is as strong as the weaker of its parts. The strongest comes first."""
    strengths = {name: min(levels[one], levels[other]) for name, (one, other) in BLENDS.items()}
    return {name: level for name, level in sorted(strengths.items(), key=lambda e: -e[1]) if level >= CLEAR}


def label(levels: Levels) -> str:
    """One word to tag a memory with."""
    return next(iter([*blends(levels), *_noticed(levels), "calm"]))


def phrase(levels: Levels) -> str:
    """Ends the sentence "Your tone is ...". Told what it feels, a small model announces it."""
    felt = [WORDS[axis][(levels[axis] >= CLEAR) + (levels[axis] >= STRONG)] for axis in _noticed(levels)[:2]]
    blend = next(iter(blends(levels)), "")
    return (" and ".join(felt) or "calm") + (f", with something of {blend}" if blend else "")


def parse_deltas(text: str, names: Sequence[str] = EMOTIONS) -> dict[str, float]:
    example = """Give JSON such as '{"joy": 0.3}', with changes from -1 to 1."""
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise AvatarError(f"{text[:80]!r} is not JSON. {example}") from error
    if not isinstance(given, dict):
        raise AvatarError(f"{text[:80]!r} is not a JSON object. {example}")
    return checked({name.strip().lower(): delta for name, delta in given.items()}, names)


def checked(deltas: Mapping[str, object], names: Sequence[str] = EMOTIONS) -> dict[str, float]:
    found = {}
    for name, delta in deltas.items():
        if name not in names:
            near = get_close_matches(name, names, n=1) or names
            raise AvatarError(f"{name[:80]!r} is not one of the eight emotions. Use {', '.join(near)}.")
        if isinstance(delta, bool) or not isinstance(delta, int | float) or not -1 <= delta <= 1:
            raise AvatarError(f"The change to {name} cannot be {delta!r}. Give a number from -1 to 1.")
        found[name] = float(delta)
    return found


def _noticed(levels: Levels) -> list[Emotion]:
    return sorted((axis for axis in EMOTIONS if levels[axis] >= NOTICED), key=lambda axis: -levels[axis])
