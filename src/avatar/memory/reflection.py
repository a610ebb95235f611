"""The one model call after a reply: how the message strikes the character, and what it tells of the user.

Asked how it feels, a small model gives one answer to everything. So the model only labels the message,
and a table gives the feeling and the intention.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, create_model

from avatar.console import printable
from avatar.memory.emotion import Levels
from avatar.memory.recall import clipped
from avatar.schemas.model import LanguageModel, Message, is_capable
from avatar.schemas.user import Kind, Memory, Turn, Wish
from avatar.store.users.secrets import open_sentences
from avatar.templates import render

TOKENS_A_CHARACTER = 8  # of the budget, for each character of the message that is read
MOST_FACTS, MOST_FOR_A_SMALL_MODEL = 12, 3
TOKENS_A_FACT = 80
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
_FENCED = re.compile(r"```.*?```", re.DOTALL)  # pasted text, such as an e-reader's highlight


@dataclass(frozen=True)
class Fact:
    """As the model gave it, and not yet checked against the message."""

    text: str
    kind: Kind | Wish
    key: str  # the word of the message by which a sentence that repeats it is known
    replaces: Memory | None


@dataclass(frozen=True)
class Reflection:
    deltas: Levels = field(default_factory=dict)
    intention: str = ""
    facts: Sequence[Fact] = ()


def own_words(turn: Turn) -> str:
    """The message, without pasted text or sentences that speak of a secret."""
    return " ".join(" ".join(open_sentences(printable(_FENCED.sub("", turn.user_text)))).split())


def reflect(model: LanguageModel, turn: Turn, known: Sequence[Memory]) -> Reflection:
    """`known` are the facts that the message may correct."""
    capable, room = is_capable(model), model.budget // TOKENS_A_CHARACTER
    if not (message := clipped(own_words(turn), room)):
        return Reflection()
    most = MOST_FACTS if capable else MOST_FOR_A_SMALL_MODEL
    prompt = [
        Message("system", render(__file__, "reflect", labels=REACTIONS, is_capable=capable)),
        Message("user", render(__file__, "message", known=known, message=message)),
    ]
    answer = model.generate_json(prompt, _schema(most), max_tokens=20 + TOKENS_A_FACT * most).model_dump()
    numbered = dict(enumerate(known, 1))
    facts = [
        Fact(each["text"], each["kind"], each["key"], numbered.get(each["replaces"]))
        for each in answer["facts"]
        if capable
        or answer["about"] == "replies"
        or (answer["about"] == "user" and each["kind"] not in get_args(Wish))
    ]
    return Reflection(*REACTIONS[answer["label"]], facts)


def _schema(most: int) -> Any:
    kind: Any = Literal[get_args(Kind) + get_args(Wish)]
    fact = create_model("Fact", text=(str, ...), kind=(kind, ...), key=(str, ...), replaces=(int, ...))
    facts = Annotated[list[fact], Field(max_length=most)]  # type: ignore[valid-type]
    # Unless it first says what the message is about, a small model finds a fact in every question.
    about = Literal["story", "user", "replies"]
    label: Any = Literal[tuple(REACTIONS)]
    return create_model("Reflection", label=(label, ...), about=(about, ...), facts=(facts, ...))
