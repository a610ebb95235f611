"""Summarises a conversation for the one that carries it on."""

from collections.abc import Sequence

from pydantic import BaseModel

from avatar.memory.recall import clipped
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.model import LanguageModel, Message
from avatar.schemas.user import Turn
from avatar.store.users.secrets import open_sentences
from avatar.store.users.terms import terms
from avatar.templates import render

LEAST_GROUNDED = 0.5  # the share of its words that must come from the conversation


class Summary(BaseModel):
    summary: str


def summarise(model: LanguageModel, earlier: str, turns: Sequence[Turn]) -> str:
    """One model call, on the user's side of the conversation. Its sentences are added to `earlier`."""
    messages = [said for turn in turns if (said := _open(turn.user_text, model.budget // 34))]
    if not messages:
        return earlier
    words = min(80, model.budget // 100)
    prompt = render(__file__, "summarise", messages=messages, words=words)
    added = model.generate_json([Message("user", prompt)], Summary, max_tokens=4 * words).summary
    written = set(terms(added)) - set(terms("The visitor talked about, said and asked"))
    if len(written & set(terms(" ".join(messages)))) < LEAST_GROUNDED * max(1, len(written)):
        raise UnusableAnswerError(f"{model.name} summarised things that were not said.")
    return _latest([earlier, _open(added, 8 * words)], 16 * words)


def quote_instead(earlier: str, turns: Sequence[Turn]) -> str:
    """A summary made without a model, from the user's fullest messages."""
    said = [_open(turn.user_text, 120) for turn in turns]
    fullest = sorted(said, key=lambda each: -len(set(terms(each))))[:3]
    return _latest([earlier, *(f"The visitor said: {each}" for each in said if each and each in fullest)])


def _open(text: str, characters: int) -> str:
    return clipped(" ".join(open_sentences(text)), characters)


def _latest(parts: Sequence[str], characters: int = 600) -> str:
    """Older parts drop out; their turns can still be recalled one by one."""
    lines = [line for part in parts for line in part.splitlines()]
    while len(lines) > 1 and len("\n".join(lines)) > characters:
        lines.pop(0)
    return "\n".join(lines)
