"""Reads how each of the Big Five is asked about and recognised."""

import tomllib
from pathlib import Path

from avatar.extractors.questions import question_template
from avatar.schemas.model import Question
from avatar.schemas.profile import TRAITS
from avatar.schemas.record import Record


class Pole(Record):
    like: str
    words: str


class Scale(Record):
    pairs: str
    usual: float
    slope: float
    high: Pole
    low: Pole
    high_signs: str
    low_signs: str

    @property
    def adjectives(self) -> list[tuple[str, ...]]:
        return [tuple(pair.split("/")) for pair in self.pairs.split()]

    @property
    def questions(self) -> list[Question]:
        asked = question_template(__file__, "trait")
        return [Question(asked.question, pair, asked.opening) for pair in self.adjectives]


_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
SCALES = {name: Scale.model_validate(_LISTED[name]) for name in TRAITS}
