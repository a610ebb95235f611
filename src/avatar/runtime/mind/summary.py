"""Summarises a conversation for the one that carries it on."""

from collections.abc import Sequence

from pydantic import BaseModel

from avatar.runtime.mind.recall import clipped
from avatar.runtime.mind.secrets import open_sentences
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.model import LanguageModel, Message, is_large, sentence
from avatar.schemas.user import Turn
from avatar.store.users.terms import split_sentences, terms
from avatar.templates import render

OPENING = "The visitor talked about"
LEAST_GROUNDED = 0.5  # the share of a small model's words that must come from the conversation


class ShortSummary(BaseModel):
    summary: str = sentence(OPENING)


class Summary(BaseModel):
    summary: str


def summarise(model: LanguageModel, earlier: str, turns: Sequence[Turn]) -> str:
    """One model call. A small model reads only the user's side, and adds a sentence to `earlier`."""
    large = is_large(model)
    exchanges = [
        (said, _open(turn.reply, 500) if large and said == turn.user_text else "")
        for turn in turns
        if (said := _open(turn.user_text, 500 if large else 100))
    ]
    if not exchanges:
        return earlier
    prompt = [
        Message("user", render(__file__, "summarise", large=large, earlier=earlier, exchanges=exchanges))
    ]
    if large:
        return _open(model.fill(prompt, Summary, max_tokens=400).summary, 1200)
    added = model.fill(prompt, ShortSummary, max_tokens=80).summary.rstrip(" ,;.") + "."
    written = set(terms(added)) - set(terms(OPENING))
    if len(written & set(terms(prompt[0].content))) < LEAST_GROUNDED * max(1, len(written)):
        raise UnusableAnswerError(f"{model.name} summarised things that were not said.")
    return _latest([*split_sentences(earlier), added])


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
