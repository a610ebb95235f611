import json
from datetime import datetime, timedelta, timezone

import pytest
from standins.instances import parroted

from avatar.llm.base import Backend
from avatar.memory.user_memory import UserMemory
from avatar.schemas.book import Chapter
from avatar.schemas.errors import ModelError
from avatar.schemas.user import Who
from avatar.store.users import Places, UserStore

SOUL = "# Miss Wren\n\nShe mends clocks."


class Clock:
    def __init__(self):
        self.now = datetime(2026, 1, 1, 9, 30, tzinfo=timezone(timedelta(hours=9)))

    def __call__(self):
        return self.now

    def advance(self, **time):
        self.now += timedelta(**time)


class Model(Backend):
    """Answers as the stand-in servers do, except where `answers` says otherwise."""

    name = "stand-in"

    def __init__(self, budget=3400, **answers):
        super().__init__()
        self.budget, self.answers, self.prompts, self.broken = budget, answers, [], False

    def stream(self, messages, *, max_tokens):
        raise AssertionError("the mind never streams")

    def write_json(self, messages, schema, max_tokens):
        self.prompts.append(messages[-1].content)
        if self.broken:
            raise ModelError("The line is down.")
        usual = parroted(schema, messages[-1].content)
        return json.dumps({key: self.answers.get(key, first) for key, first in usual.items()})


class Chat:
    """A turn loop with given replies."""

    def __init__(self, memory, model):
        self.memory, self.model, self.store = memory, model, memory.store
        self.conversation = memory.open(SOUL)

    def new(self):
        self.conversation = self.memory.open(SOUL, new=True)
        return self

    def recall(self, message, lately=False):
        return self.memory.recall(
            self.conversation, message, self.memory.history(self.conversation), lately=lately
        )

    def prompt(self, message, lately=False):
        """All that the mind would show a model."""
        turns = [f"{turn.user_text} {turn.reply}" for turn in self.memory.history(self.conversation)]
        return "\n".join([self.conversation.user_notes, *turns, self.recall(message, lately).text()])

    def say(self, message, reply="Quite so."):
        details = self.recall(message).model_dump(mode="json")
        turn = self.store.append_turn(self.conversation.id, message, reply, details)
        outcome = self.memory.reflect(turn, self.model)
        self.conversation = self.memory.compact(self.conversation, self.model)
        self.store.clock.advance(seconds=20)
        return outcome

    def facts(self):
        return [each.text for each in reversed(self.memory.memories.current(self.memory.scope))]


def split_into(*bodies):
    text, chapters = "", []
    for number, body in enumerate(bodies, 1):
        text += f"Chapter {number}\n\n"
        chapters.append(Chapter(chapter=number, title="", start=len(text), end=len(text) + len(body)))
        text += f"{body}\n\n"
    return Places(text, chapters)


@pytest.fixture
def make_places():
    return split_into


@pytest.fixture
def make_model():
    return Model


@pytest.fixture
def places():
    return split_into("Ada came home at dusk.", "She left at dawn.", "The ferry sank.")


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def store(home, clock):
    return UserStore(home / "data" / "users", "default", clock)


@pytest.fixture
def open_chat(home, clock, places):
    def opened(position=1, user="default", character="wren", former=(), model=None, **options):
        store = UserStore(home / "data" / "users", user, clock)
        memory = UserMemory(store, Who("clocks", character, former), places, position, **options)
        return Chat(memory, model or Model(20_000, summary="The visitor talked about weather."))

    return opened


@pytest.fixture
def chat(open_chat):
    return open_chat()
