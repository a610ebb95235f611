"""What is kept about a user."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from avatar.schemas.dialogue import Character
from avatar.schemas.record import Record

Clock = Callable[[], datetime]  # aware times only


def system_clock() -> datetime:
    return datetime.now(UTC).astimezone()


@dataclass(frozen=True)
class Who:
    """A character. An agent with a plain name has no book: `Who("", name)`."""

    book: str
    character_id: str
    former_ids: tuple[str, ...] = ()

    @classmethod
    def of(cls, book: str, character: Character) -> "Who":
        return cls(book, character.character_id, tuple(character.former_ids))


class Conversation(Record):
    id: int
    place: str  # see `Places`
    started: datetime
    last_active: datetime
    parent: int | None  # the conversation that was compacted into `summary`
    summary: str
    soul: str  # SOUL.md and USER.md, as they stood at the start
    user_notes: str


class Turn(Record):
    id: int
    conversation: int
    at: datetime
    user_text: str
    reply: str
    details: dict[str, Any]  # what lay behind the reply


Kind = Literal["lasting", "preference", "passing", "worry"]
PASSING: tuple[Kind, ...] = ("passing", "worry")
Wish = Literal["shorter", "longer", "vivid"]


class Statement(Record):
    """Something that the user said of themselves."""

    text: str
    kind: Kind
    topic: str = ""  # the `Wish`, if it is one
    signs: str  # search terms by which a sentence that repeats it is known
    signs_needed: int


class Memory(Statement):
    id: int
    book: str
    character: str
    turn: int
    emotion: str  # what the character felt on hearing it
    created: datetime
    ends: datetime | None  # when it expires, or was replaced
    pinned: bool


class Episode(Record):
    """What still holds of an earlier turn. `reply` is empty unless it bears on the message."""

    turn: int
    user_text: str
    reply: str
    emotion: str
