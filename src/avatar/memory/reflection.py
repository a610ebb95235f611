"""The model's work after a reply: it labels the message, and a table gives the feeling and the intention.

Asked how it feels, a small model gives one answer to everything. Shown examples, any model can sort
messages. It only picks from lists, so it can invent nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import create_model

from avatar.memory.emotion import Levels
from avatar.memory.recall import clipped
from avatar.schemas.model import LanguageModel, Message, Question
from avatar.schemas.user import Kind, Memory, Turn
from avatar.templates import render

TOKENS_A_SENTENCE = 3400  # of the budget, for each sentence that is judged
TOKENS_A_CHARACTER = 20  # likewise, for each character of the message that is read
SURE = 0.8  # that one fact replaces another
ASK, OBJECT = "ask the visitor to say more", "stand your ground"
REACTIONS: dict[str, tuple[Levels, str]] = {
    "question": ({"anticipation": 0.05}, ""),
    "information": ({"trust": 0.05}, ASK),
    "praise": ({"joy": 0.2, "trust": 0.1}, "keep the talk light"),
    "insult": ({"anger": 0.25, "disgust": 0.1}, OBJECT),
    "grief": ({"sadness": 0.2, "trust": 0.05}, "comfort the visitor"),
    "danger": ({"fear": 0.15, "anticipation": 0.1}, "give practical advice"),
    "surprise": ({"surprise": 0.2}, ASK),
    "disgusting": ({"disgust": 0.2}, OBJECT),
}
OF_THE_LISTENER = ("question", "praise", "insult")  # which a statement about the user cannot be
KINDS: dict[str, Kind | None] = {"opinion": None, "biography": "lasting", "activity": "passing"}


@dataclass(frozen=True)
class Reflection:
    deltas: Levels = field(default_factory=dict)
    intention: str = ""
    facts: dict[str, Kind] = field(default_factory=dict)  # the doubtful sentences that are worth keeping


def reflect(model: LanguageModel, turn: Turn, doubtful: Sequence[str]) -> Reflection:
    """`doubtful` are the sentences that may be facts about the user."""
    judged = doubtful[: max(1, model.budget // TOKENS_A_SENTENCE)]
    message = clipped(turn.user_text, model.budget // TOKENS_A_CHARACTER)
    labels = [each for each in REACTIONS if not (judged and each in OF_THE_LISTENER)]
    fields: dict[str, Any] = {"label": (Literal[tuple(labels)], ...)}
    fields |= {f"kind_{number}": (Literal[tuple(KINDS)], ...) for number in range(1, len(judged) + 1)}
    prompt = render(__file__, "label", message=message, tones=labels, kinds=KINDS, judged=judged)
    answer = model.fill(
        [Message("user", prompt)], create_model("Labels", **fields), max_tokens=16 * len(fields)
    )
    label, *kinds = answer.model_dump().values()
    facts = {text: kind for text, name in zip(judged, kinds, strict=True) if (kind := KINDS[name])}
    return Reflection(*REACTIONS[label], facts)


def is_outdated(model: LanguageModel, old: Memory, new: Memory) -> bool:
    question = Question(render(__file__, "outdated", old=old.text, new=new.text), ("No", "Yes"))
    [[_, yes]] = model.choose("", [question])
    return yes >= SURE
