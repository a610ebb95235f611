"""The one short model call after a reply. The model only picks from lists, so it can invent nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import create_model

from avatar.runtime.mind.emotion import Levels
from avatar.runtime.mind.recall import clipped
from avatar.schemas.model import LanguageModel, Message
from avatar.schemas.profile import Emotion
from avatar.schemas.user import Kind, Memory, Turn
from avatar.templates import render

Choices = dict[str, Sequence[object]]

FEELINGS: dict[str, Emotion | None] = {
    "pleased": "joy",
    "trusting": "trust",
    "worried": "fear",
    "surprised": "surprise",
    "sad": "sadness",
    "disgusted": "disgust",
    "angry": "anger",
    "curious": "anticipation",
    "calm": None,
}
SIZES = {"slightly": 0.1, "quite": 0.2, "very": 0.3}
INTENTIONS = {
    "ask": "ask the visitor to say more",
    "explain": "explain your view",
    "comfort": "comfort the visitor",
    "advise": "give practical advice",
    "joke": "keep the talk light",
    "object": "stand your ground",
}
KINDS: dict[str, Kind | None] = {"small talk": None, "years": "lasting", "days": "passing"}


@dataclass(frozen=True)
class Verdict:
    text: str
    kind: Kind
    replaces: list[Memory]


@dataclass(frozen=True)
class Reflection:
    deltas: Levels = field(default_factory=dict)
    intention: str = ""
    facts: list[Verdict] = field(default_factory=list)


def reflect_in_character(
    model: LanguageModel, name: str, turn: Turn, doubtful: Sequence[str], known: Sequence[Memory]
) -> Reflection:
    """For a large model. `doubtful` are sentences that may be facts, and may correct one of `known`."""
    doubtful, known = doubtful[:6], known[:8]
    prompt = render(
        __file__,
        "reflect",
        name=name,
        message=clipped(turn.user_text, 4000),
        reply=clipped(turn.reply, 2000),
        doubtful=doubtful,
        known=known,
        feelings=FEELINGS,
        intentions=INTENTIONS,
    )
    choices: Choices = {"feeling": [*FEELINGS], "how": [*SIZES], "also": [*FEELINGS], "next": [*INTENTIONS]}
    for number in range(1, len(doubtful) + 1):
        choices[f"true_for_{number}"] = [*KINDS]
        if known:
            choices[f"corrects_{number}"] = range(len(known) + 1)
    answer = pick(model, prompt, choices, 200)
    return Reflection(_deltas(answer), INTENTIONS[answer["next"]], _verdicts(answer, doubtful, known))


def pick(model: LanguageModel, prompt: str, choices: Choices, max_tokens: int) -> dict[str, Any]:
    fields: dict[str, Any] = {name: (Literal[tuple(options)], ...) for name, options in choices.items()}
    form = create_model("Reflection", **fields)
    return dict(model.fill([Message("user", prompt)], form, max_tokens=max_tokens))


def _deltas(answer: dict[str, Any]) -> Levels:
    size = SIZES[answer["how"]]
    felt = [(FEELINGS[answer["also"]], size / 2), (FEELINGS[answer["feeling"]], size)]
    return {axis: delta for axis, delta in felt if axis}


def _verdicts(answer: dict[str, Any], doubtful: Sequence[str], known: Sequence[Memory]) -> list[Verdict]:
    verdicts = []
    for number, text in enumerate(doubtful, 1):
        if kind := KINDS[answer[f"true_for_{number}"]]:
            corrected = answer.get(f"corrects_{number}", 0)
            verdicts.append(Verdict(text, kind, [known[corrected - 1]] if corrected else []))
    return verdicts
