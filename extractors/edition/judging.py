"""Asks a model which of the candidate lines head chapters."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field

from avatar.schemas.book import Candidate, Verdict
from avatar.schemas.model import LanguageModel, Message, Request, reading_budget
from avatar.templates import render

ANSWER_TOKENS = 200  # and a few for each candidate


class Headings(BaseModel):
    chapters: list[int] = Field(description="The numbers of the lines that head a chapter of the story")
    matter: list[int] = Field(description="The numbers of the lines that start something outside the story")


def judge(model: LanguageModel, title: str, candidates: Sequence[Candidate]) -> dict[str, Verdict] | None:
    """None if an answer was unusable, since half of the verdicts would split the book unevenly."""
    batches = list(_batches(model, title, candidates))
    requests = [
        Request([Message("user", _prompt(title, batch))], Headings, ANSWER_TOKENS + 4 * len(batch))
        for batch in batches
    ]
    verdicts: dict[str, Verdict] = {}
    for number, answer in model.generate_json_each(requests):
        if answer is None:
            return None
        for place, each in enumerate(batches[number], 1):
            is_matter = place in answer.matter
            verdicts[each.key] = "chapter" if place in answer.chapters else "matter" if is_matter else "text"
    return verdicts


def _batches(model: LanguageModel, title: str, lines: Sequence[Candidate]) -> Iterator[Sequence[Candidate]]:
    if len(lines) > 1 and model.count_tokens(_prompt(title, lines)) > reading_budget(model):
        yield from _batches(model, title, lines[: len(lines) // 2])
        yield from _batches(model, title, lines[len(lines) // 2 :])
    else:
        yield lines


def _prompt(title: str, candidates: Sequence[Candidate]) -> str:
    return render(__file__, "headings", title=title, candidates=candidates)
