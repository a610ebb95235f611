"""Asks the model for notes on each passage that it has not read."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.notes.passages import people_in, show_passage
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.model import LanguageModel, Message, Request, Sentence
from avatar.schemas.notes import Reading
from avatar.schemas.record import Span
from avatar.templates import render

FAILURES_IN_A_ROW = 3


def requests_for(annotated: AnnotatedBook, passages: Sequence[Span], budget: int) -> list[Request[BaseModel]]:
    most_facts = min(2 + budget // 8000, 4)
    instructions = Message("system", render(__file__, "read", most_facts=most_facts))
    return [
        Request(
            [instructions, Message("user", show_passage(annotated, passage))],
            _form(people_in(annotated, passage), most_facts),
            max_tokens=120 + 40 * most_facts,
        )
        for passage in passages
    ]


def _form(people: Sequence[str], most_facts: int) -> type[BaseModel]:
    name: Any = Literal[tuple(people)] if people else str
    return create_model(
        "Notes",
        summary=(Sentence, ...),
        outcome=(Sentence, ...),
        facts=(list[Sentence], Field(max_length=most_facts)),
        thinks=(list[name], Field(max_length=most_facts // 2)),
        overhears=(list[name], Field(max_length=most_facts // 2)),
    )


def read_passages(
    annotated: AnnotatedBook, passages: Sequence[Span], model: LanguageModel
) -> Iterator[tuple[Span, Reading | None]]:
    """Each passage as it is finished, with None where the model gave nothing usable."""
    failures = 0
    for number, answer in model.fill_each(requests_for(annotated, passages, model.budget)):
        failures = 0 if answer else failures + 1
        if failures == FAILURES_IN_A_ROW:
            raise UnusableAnswerError(
                f"{model.name} gave no usable notes on {failures} passages in a row. "
                "Run the command again, or pick another model with --llm."
            )
        passage = passages[number]
        yield passage, Reading(**dict(passage), model=model.name, **answer.model_dump()) if answer else None
