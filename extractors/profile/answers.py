"""What a model is asked to give for a portrait. It cites passages by their numbers."""

from typing import Annotated, Any

from pydantic import Field

from avatar.schemas.notes import Topic
from avatar.schemas.profile import TRAITS, TraitName
from avatar.schemas.record import Record

Score = Annotated[int, Field(ge=0, le=100)]
Label = Annotated[str, Field(pattern=r"^[a-z][a-z ,'-]{2,50}$")]


class Finding(Record):
    name: str
    text: str
    passages: list[int]


class LifeFact(Finding):
    name: Topic


class Rating(Finding):
    name: TraitName
    score: Score


class IfThen(Record):
    when: str
    then: str
    cues: list[str]
    example: str
    passages: list[int]


class Answer(Record):
    biography: list[LifeFact]
    big_five: list[Rating]
    speech: list[Finding]
    values: list[Finding]
    habits: list[Finding]
    reasoning: list[Finding]
    rules: list[IfThen]


class Shown(Record):
    passage: int
    shows: Label


class ShownTrait(Record):
    passage: int
    score: Score


class ShownRule(Record):
    passage: int
    when_someone: Annotated[str, Field(pattern=r"^[a-z]{2,14}s [a-z ,'-]{2,40}$")]  # a verb and its object
    they: Label


class BriefAnswer(Record):
    # The passage comes first, so that a small model labels what it has picked.
    openness: ShownTrait
    conscientiousness: ShownTrait
    extraversion: ShownTrait
    agreeableness: ShownTrait
    neuroticism: ShownTrait
    life: Annotated[list[int], Field(max_length=2)]  # it is given no topics, since it picks them wrongly
    values: Annotated[list[Shown], Field(max_length=2)]
    habits: Annotated[list[Shown], Field(max_length=2)]
    thinking: Annotated[list[Shown], Field(max_length=1)]
    answers: Annotated[list[ShownRule], Field(max_length=2)]

    def in_full(self) -> Answer:
        """With no sentence of its own, so that the book's stand in."""

        def finding(name: str, shown: Any, **more: int) -> dict[str, Any]:
            return {"name": name, "text": "", "passages": [shown.passage], **more}

        rules = [
            IfThen(when=f"someone {r.when_someone}", then=r.they, cues=[], example="", passages=[r.passage])
            for r in self.answers
        ]
        traits = {name: getattr(self, name) for name in TRAITS}
        labelled = {"values": self.values, "habits": self.habits, "reasoning": self.thinking}
        return Answer.model_validate(
            {
                "biography": [{"name": "past", "text": "", "passages": [each]} for each in self.life],
                "big_five": [finding(name, each, score=each.score) for name, each in traits.items()],
                "speech": [],
                "rules": rules,
                **{part: [finding(each.shows, each) for each in shown] for part, shown in labelled.items()},
            }
        )
