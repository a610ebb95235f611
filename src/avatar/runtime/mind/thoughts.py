"""What the mind adds to one prompt."""

from collections.abc import Sequence

from pydantic import BaseModel

from avatar.runtime.mind.emotion import Levels
from avatar.runtime.mind.statements import candidates
from avatar.schemas.user import Episode, Turn
from avatar.templates import render


class Thoughts(BaseModel, frozen=True):
    """A part that is switched off, or has nothing to add, is empty."""

    emotions: Levels = {}
    feeling: str = ""
    bond: str = ""
    intention: str = ""
    summary: str = ""
    facts: list[str] = []  # the most needed first
    episodes: list[Episode] = []
    worry: str = ""  # to be voiced in this reply
    worries_voiced: list[str] = []

    def text(self) -> str:
        return render(__file__, "thoughts", **dict(self))

    def statements(self, turns: Sequence[Turn]) -> list[str]:
        """What the user has said of themselves, here and in these turns."""
        messages = [each.user_text for each in self.episodes] + [each.user_text for each in turns]
        return list(
            dict.fromkeys([*self.facts, *(each.text for said in messages for each in candidates(said))])
        )
