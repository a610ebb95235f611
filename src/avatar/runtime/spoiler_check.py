"""Asks a capable model which sentences of its reply give away later events. It is shown nothing later.

A model can spoil only a book that it knows, and then it can tell what comes later too.
"""

from collections.abc import Sequence

from pydantic import BaseModel

from avatar.schemas.model import LanguageModel, Message
from avatar.templates import render


class Spoiling(BaseModel):
    spoilers: list[int]


def spoiling(model: LanguageModel, prompt: Sequence[Message], sentences: Sequence[str]) -> set[int]:
    """Their places in `sentences`."""
    system = render(__file__, "spoiler_check", brief=prompt[0].content)
    asked = render(__file__, "spoiler_sentences", request=prompt[-1].content, sentences=sentences)
    messages = [Message("system", system), Message("user", asked)]
    return {number - 1 for number in model.generate_json(messages, Spoiling, max_tokens=200).spoilers}
