"""What is kept about a user."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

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
