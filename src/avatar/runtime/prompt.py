"""Lays out a request so that it fits the model's budget and begins as the last one did."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from avatar.llm.base import Backend
from avatar.runtime.grounds import Grounds
from avatar.runtime.mind.thoughts import Thoughts
from avatar.schemas.errors import AvatarError
from avatar.schemas.model import Diction, Message
from avatar.schemas.user import Conversation, Turn
from avatar.templates import render

SMALL_SCENE_WORDS = 50
TURN_SHARE = 0.22  # of a small budget, kept free for the message and what goes with it
KEPT_AFTER_A_CUT = 0.7

_REMINDER_TAG = re.compile(r"<(/?reminder)>", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    opening: list[Message]  # the system prompt and the history
    body: str
    reminder: dict[str, object]
    diction: Diction | None

    def messages(self, fault: str | None = None, said: str = "") -> list[Message]:
        reminder = render(__file__, "reminder", fault=fault, said=said, **self.reminder)
        return [*self.opening, Message("user", f"{self.body}\n{reminder}".rstrip())]

    @property
    def lead(self) -> str:
        """The reply's first words, where the system knows the answer and a small model would dodge it."""
        return render(__file__, "lead", **self.reminder)


class Layout:
    def __init__(self, model: Backend, rehearsal: Sequence[Message] = ()) -> None:
        self.model, self.rehearsal = model, rehearsal
        self._oldest = 0  # the id of the first turn in the last request

    @property
    def scene_words(self) -> int:
        """Whole scenes for a large model; for a small one, the sentences that matter."""
        return self.model.budget // 16 if self.model.is_large else SMALL_SCENE_WORDS

    def check(self, message: str) -> None:
        most = self.model.budget // 4
        if self.model.count_tokens(message) > most:
            raise AvatarError(
                f"That message is too long for {self.model.name}, which takes about {most * 2 // 3:,} "
                "English words at once. Send it in parts, or pick a larger model with --llm."
            )

    def system(self, conversation: Conversation) -> Message:
        values = {
            "soul": conversation.soul,
            "user_notes": conversation.user_notes,
            "large": self.model.is_large,
        }
        prompt = render(__file__, "system", **values)
        if self.model.count_tokens(prompt) > self.model.budget * 0.55:
            raise AvatarError(
                f"SOUL.md and USER.md are too long for {self.model.name}. Shorten them (see `avatar "
                "identity paths`) and start a new conversation, or pick a larger model with --llm."
            )
        return Message("system", prompt)

    def window(self, system: Message, history: Sequence[Turn], reserve: int = 0) -> list[Turn]:
        """The latest turns that fit."""
        share = 0.5 if self.model.is_large else TURN_SHARE
        room = (
            self.model.budget
            - sum(self.model.count_tokens(each.content) + 5 for each in (system, *self.rehearsal))
            - max(reserve, share * self.model.budget)
        )
        fitting: list[Turn] = []
        for turn in reversed(history):
            room -= self.model.count_tokens(turn.user_text + turn.reply) + 10
            if room < 0:
                break
            fitting.insert(0, turn)
        if not self.model.reuses_prefix or not fitting:
            return fitting
        # Dropping one turn each time would have the model read the whole history again each time.
        if self._oldest and fitting[0].id > self._oldest:
            fitting = fitting[-max(1, int(len(fitting) * KEPT_AFTER_A_CUT)) :]
        fitting = [turn for turn in fitting if turn.id >= self._oldest]
        self._oldest = fitting[0].id if fitting else 0
        return fitting

    def opening(self, system: Message, window: Sequence[Turn]) -> list[Message]:
        pairs = (
            (Message("user", _as_text(turn.user_text)), Message("assistant", turn.reply)) for turn in window
        )
        return [system, *self.rehearsal, *(message for pair in pairs for message in pair)]

    def body(self, message: str, grounds: Grounds, thoughts: Thoughts, read: int) -> str:
        """`read` is how far the user has read. What does not fit is left out, the least needed first."""
        while True:
            values = {"grounds": grounds, "thoughts": thoughts.text(), "message": message, "read": read}
            body = _as_text(render(__file__, "turn", **values))
            if self.model.count_tokens(body) <= self.model.budget * 0.42:
                return body
            if thoughts.episodes or thoughts.facts:
                part = "episodes" if thoughts.episodes else "facts"
                thoughts = thoughts.model_copy(update={part: getattr(thoughts, part)[:-1]})
            elif grounds.recollections:
                grounds = replace(grounds, recollections=grounds.recollections[:-1])
            else:
                return body


def _as_text(text: str) -> str:
    """Only we may write a reminder."""
    return _REMINDER_TAG.sub(r"(\1)", text)
