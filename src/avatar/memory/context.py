"""What memory and emotion add to one prompt."""

from pydantic import BaseModel

from avatar.memory.emotion import Levels
from avatar.schemas.user import Episode, Wish
from avatar.templates import render


class MemoryContext(BaseModel, frozen=True):
    """A part that is switched off, or has nothing to add, is empty."""

    emotions: Levels = {}
    feeling: str = ""
    bond: str = ""
    intention: str = ""
    summary: str = ""
    facts: list[str] = []  # the most needed first
    episodes: list[Episode] = []
    worries_voiced: list[str] = []
    wish: Wish | None = None  # how the user last asked replies to be; for the prompt and its limits

    def text(self) -> str:
        return render(__file__, "context", **dict(self))
