"""Reads the short questions kept together in a `prompts/questions.toml`."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class QuestionTemplate:
    question: str
    opening: str


def question_template(beside: str, key: str, /, **values: str) -> QuestionTemplate:
    """A question and the opening of its answer; `beside` is the caller's `__file__`."""
    entry = _questions(Path(beside).parent)[key]
    return QuestionTemplate(entry["question"].format(**values), entry["opening"].format(**values))


@cache
def _questions(folder: Path) -> dict[str, dict[str, str]]:
    return tomllib.loads((folder / "prompts" / "questions.toml").read_text("utf-8"))
