"""Reflection for a small model, which labels the message; a table gives the feeling and the intention.

Asked how it feels, such a model gives one answer to everything. Shown examples, it can sort messages.
"""

from collections.abc import Sequence

from avatar.runtime.mind.recall import clipped
from avatar.runtime.mind.reflection import INTENTIONS, Reflection, Verdict, pick
from avatar.schemas.model import LanguageModel
from avatar.schemas.profile import Emotion
from avatar.schemas.user import Kind, Turn
from avatar.templates import render

MOST_CHARACTERS = 160
REACTIONS: dict[str, tuple[dict[Emotion, float], str]] = {
    "question": ({"anticipation": 0.05}, ""),
    "information": ({"trust": 0.05}, "ask"),
    "praise": ({"joy": 0.2, "trust": 0.1}, "joke"),
    "insult": ({"anger": 0.25, "disgust": 0.1}, "object"),
    "grief": ({"sadness": 0.2, "trust": 0.05}, "comfort"),
    "danger": ({"fear": 0.15, "anticipation": 0.1}, "advise"),
    "surprise": ({"surprise": 0.2}, "ask"),
    "disgusting": ({"disgust": 0.2}, "object"),
}
OF_THE_LISTENER = ("question", "praise", "insult")  # which a statement about the user cannot be
KINDS: dict[str, Kind | None] = {"opinion": None, "biography": "lasting", "activity": "passing"}


def reflect_by_label(model: LanguageModel, turn: Turn, doubtful: Sequence[str]) -> Reflection:
    """It judges one sentence: the first that may be a fact, or else the start of the message."""
    judged = next((each for each in doubtful if len(each) <= MOST_CHARACTERS), "")
    message = judged or clipped(turn.user_text, MOST_CHARACTERS)
    labels = [each for each in REACTIONS if not (judged and each in OF_THE_LISTENER)]
    prompt = render(__file__, "label", message=message, tones=labels, kinds=KINDS if judged else [])
    answer = pick(model, prompt, {"label": labels, **({"kind": [*KINDS]} if judged else {})}, 24)
    deltas, intention = REACTIONS[answer["label"]]
    kind = KINDS[answer["kind"]] if judged else None
    return Reflection(deltas, INTENTIONS.get(intention, ""), [Verdict(judged, kind, [])] if kind else [])
