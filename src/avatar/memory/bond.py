"""How a character stands toward the user, from all that they remember of them."""

from avatar.schemas.profile import Emotion
from avatar.store.users.episodes import Acquaintance

WARMTH: dict[Emotion, float] = {"joy": 1, "trust": 1.5, "anticipation": 0.3, "disgust": -1.5, "anger": -1.5}
TURNS_A_DAY_IS_WORTH = 10  # coming back counts for more than talking on
STAGES = [
    (120, "an old companion"),
    (45, "someone you know well"),
    (16, "an acquaintance"),
    (0, "a new acquaintance"),
]
REGARD = [(4, "you are very fond of them"), (1.5, "you like them"), (-0.5, ""), (-2, "you are wary of them")]


def warmth(deltas: dict[Emotion, float]) -> float:
    return sum(WARMTH.get(axis, 0) * delta for axis, delta in deltas.items())


def describe_bond(known: Acquaintance) -> str:
    """Ends the sentence "The visitor is ..."."""
    if not known.turns:
        return ""  # they may yet say that they are an old friend
    closeness = known.turns + TURNS_A_DAY_IS_WORTH * known.days
    stage = next(name for least, name in STAGES if closeness >= least)
    regard = next((words for least, words in REGARD if known.warmth >= least), "you dislike them")
    return f"{stage}, and {regard}" if regard else stage
