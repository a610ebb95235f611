"""The record that passes through the steps of a turn."""

from typing import Literal

from pydantic import AliasChoices, BaseModel, Field

from avatar.memory.context import MemoryContext
from avatar.schemas.dialogue import Character
from avatar.schemas.model import Message
from avatar.schemas.story import Evidence
from avatar.schemas.user import Turn, system_clock
from avatar.story.retrieval import Retrieved
from avatar.text.language import ENGLISH


class TurnRecord(BaseModel):
    """Excluded fields last only for the turn. The rest are stored with it, and shown by `/why`."""

    message: str = Field(default="", exclude=True)
    history: list[Turn] = Field(default=[], exclude=True)
    most_tokens: int | None = Field(default=None, exclude=True)  # a client's limit on the reply
    thread: str = ""  # a hash of the history that a client of the server sent
    other_branches: list[int] = Field(default=[], exclude=True)  # that chat's turns outside this history

    # in a group chat
    company: list[str] = []  # the other characters
    speaker: str | None = Field(default=None, exclude=True)  # of the message, if not the user
    overheard: list[str] = Field(default=[], exclude=True)  # since this character last spoke

    role: str = Field(default="", exclude=True)  # whom the user plays in a scene

    # understand
    language: str = ENGLISH
    english: str = Field(default="", exclude=True)  # the message, translated if need be
    in_books_language: str = Field(default="", exclude=True)  # the same, for searching the book
    intent: str = "other"  # "distress", or a label from examples/messages.toml
    acted: bool = False  # the user spoke as someone in the story
    query: str = ""
    people: list[Character] = Field(default=[], exclude=True)  # others whom the query names
    goes_on_from: int | None = Field(default=None, exclude=True)  # for "go on": where the last turn got to

    # gather
    passages: list[Retrieved] = Field(default=[], exclude=True)
    not_yet_met: list[str] = Field(default=[], exclude=True)
    later_words: set[str] = Field(default=set(), exclude=True)  # for the guard; never shown to the model
    beliefs: list[str] = []
    desires: list[str] = []
    rules: list[str] = []
    memory: MemoryContext = Field(
        default=MemoryContext(), validation_alias=AliasChoices("memory", "thoughts")
    )

    # render
    prompt: list[Message] = Field(default=[], exclude=True)
    sources: list[Evidence] = []

    # generate and check
    reply: str = Field(default="", exclude=True)  # the model's words alone
    rejections: list[str] = []
    notice: str = ""  # Avatar's own words, shown after the reply and never given to a model


Fault = Literal["spoiler", "out_of_character", "slur"]

GIVEN = 0  # the conversation of a turn that comes from a room's or a client's history, not from the store


def given_turn(heard: str, reply: str, stored_as: int = 0) -> Turn:
    return Turn(id=stored_as, conversation=GIVEN, at=system_clock(), user_text=heard, reply=reply, details={})
