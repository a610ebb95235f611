"""A schema with every feature that back ends must carry, and a chat to send."""

from typing import Literal

from pydantic import BaseModel, Field

from avatar.schemas.model import Message, Question

CHAT = [Message("system", "You are Miss Wren."), Message("user", "시계가 왜 멈췄나요?")]
CHAPTER = [Message("system", "Read the chapter."), Message("user", "The clock had stopped. " * 4000)]
QUESTIONS = [
    Question("What is her temper?", ("calm", "tense"), lead="She is"),
    Question("What is her trade?", ("clocks", "laundry", "law")),
]


class Habit(BaseModel):
    title: str = Field(max_length=40)
    pattern: str = Field(pattern=r"^\w+ing$")
    mood: Literal["calm", "tense"]
    passages: list[Literal[1, 2, 3]] = Field(min_length=2, max_length=3)


class Sketch(BaseModel):
    name: Literal["Wren"]
    habits: list[Habit] = Field(max_length=2)
    note: str | None = None


def sketch(**habit) -> dict:
    usual = {"title": "Counts stairs", "pattern": "counting", "mood": "calm", "passages": [1, 3]}
    return {"name": "Wren", "habits": [usual | habit], "note": None}
