"""The one short model call after a reply. The model only picks from lists, so it can invent nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, create_model

from avatar.runtime.mind.emotion import Levels
from avatar.runtime.mind.recall import clipped
from avatar.schemas.model import LanguageModel, Message
from avatar.schemas.profile import Emotion
from avatar.schemas.user import Kind, Memory, Turn
from avatar.templates import render

LARGE_BUDGET = 8000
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


def is_large(model: LanguageModel) -> bool:
    return model.budget >= LARGE_BUDGET


def reflect(
    model: LanguageModel, name: str, turn: Turn, doubtful: Sequence[str], known: Sequence[Memory]
) -> Reflection:
    """`doubtful` are sentences that may be facts; a large model also says which of `known` they correct."""
    large = is_large(model)
    doubtful = [each for each in doubtful if large or len(each) <= 160][: 6 if large else 1]
    known = known[:8] if large and doubtful else []
    prompt = render(
        __file__,
        "reflect",
        name=name,
        message=clipped(turn.user_text, 4000 if large else 200),
        reply=clipped(turn.reply, 2000) if large else "",
        doubtful=doubtful,
        known=known,
        feelings=FEELINGS,
        intentions=INTENTIONS,
    )
    form = _form(len(doubtful), len(known), large)
    answer = model.fill([Message("user", prompt)], form, max_tokens=200 if large else 48).model_dump()
    return Reflection(_deltas(answer), INTENTIONS[answer["next"]], _verdicts(answer, doubtful, known))


def _form(sentences: int, known: int, large: bool) -> type[BaseModel]:
    choices: dict[str, Sequence[object]] = {"feeling": [*FEELINGS], "how": [*SIZES]}
    if large:
        choices["also"] = ["calm", *(word for word in FEELINGS if word != "calm")]
    choices["next"] = [*INTENTIONS]
    for number in range(1, sentences + 1):
        choices[f"true_for_{number}"] = [*KINDS]
        if known:
            choices[f"corrects_{number}"] = range(known + 1)
    fields: dict[str, Any] = {name: (Literal[tuple(options)], ...) for name, options in choices.items()}
    return create_model("Reflection", **fields)


def _deltas(answer: dict[str, Any]) -> Levels:
    size = SIZES[answer["how"]]
    felt = [(FEELINGS[answer.get("also", "calm")], size / 2), (FEELINGS[answer["feeling"]], size)]
    return {axis: delta for axis, delta in felt if axis}


def _verdicts(answer: dict[str, Any], doubtful: Sequence[str], known: Sequence[Memory]) -> list[Verdict]:
    verdicts = []
    for number, text in enumerate(doubtful, 1):
        if kind := KINDS[answer[f"true_for_{number}"]]:
            corrected = answer.get(f"corrects_{number}", 0)
            verdicts.append(Verdict(text, kind, [known[corrected - 1]] if corrected else []))
    return verdicts
