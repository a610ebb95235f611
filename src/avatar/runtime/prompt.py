"""The third step of a turn: a prompt that fits the model's budget, with the stable part first."""

import re
from collections.abc import Collection, Sequence

from avatar.llm.base import Backend
from avatar.runtime.record import GIVEN, TurnRecord
from avatar.schemas.errors import AvatarError
from avatar.schemas.model import Message
from avatar.schemas.user import Conversation, Turn
from avatar.templates import render
from avatar.text.language import ENGLISH
from avatar.text.prose import sentence_ends

TURN_SHARE = 0.42  # of the budget, at most, for the message and what goes with it
RECAP_WORDS = 250  # at least, or the reply ends before the latest chapter
KEPT_AFTER_A_CUT = 0.7
MOST_KEPT = 3  # of the lines overheard in a group chat, where room is short

_LIST_ITEM = re.compile(r"^\s*(?:[-*]|\d+[.)]) ", re.MULTILINE)
_REMINDER_TAG = re.compile(r"<(/?reminder)>", re.IGNORECASE)


def passage_words(model: Backend) -> int:
    """Passages are read afresh each turn, and a small budget means a model that reads slowly."""
    return max(230, (model.budget - 2000) // 9)


class Prompter:
    def __init__(self, model: Backend, name: str, few_shot: Sequence[Message], off: Collection[str]) -> None:
        self.model, self.name, self.few_shot, self.off = model, name, few_shot, off
        self.passage_words = passage_words(model)
        self.reply_words = max(40, model.budget // 80)
        self._oldest = 0  # the id of the first turn in the last prompt

    def check(self, message: str) -> None:
        most = self.model.budget // 4
        if self.model.count_tokens(message) > most:
            raise AvatarError(
                f"That message is too long for {self.model.name}, which takes about {most * 2 // 3:,} "
                "English words at once. Send it in parts, or pick a larger model with --llm."
            )

    def most_words(self, record: TurnRecord) -> int:
        is_recap = record.intent == "asks_for_recap"
        return max(3 * self.reply_words, RECAP_WORDS) if is_recap else self.reply_words

    def is_long_enough(self, record: TurnRecord) -> bool:
        """A small model wanders if it is left to go on. A list is left to finish."""
        reply = record.reply
        is_whole = len(reply) + 1 in sentence_ends(f"{reply} A")
        return is_whole and len(reply.split()) >= self.most_words(record) and not _LIST_ITEM.search(reply)

    def stable(self, conversation: Conversation) -> list[Message]:
        """What changes only with the position and the identity files."""
        prompt = render(__file__, "system", soul=conversation.soul, user_notes=conversation.user_notes)
        if self.model.count_tokens(prompt) > self.model.budget * 0.55:
            raise AvatarError(
                f"SOUL.md and USER.md are too long for {self.model.name}. Shorten them (see `avatar "
                "identity paths`) and start a new conversation, or pick a larger model with --llm."
            )
        return [Message("system", prompt), *self.few_shot]

    def window(self, conversation: Conversation, history: Sequence[Turn], reserve: int = 0) -> list[Turn]:
        """The latest turns that fit."""
        room = self.model.budget - max(reserve, 2 * self.passage_words + 350)
        room -= sum(self.model.count_tokens(each.content) + 5 for each in self.stable(conversation))
        fitting: list[Turn] = []
        for turn in reversed(history):
            room -= self.model.count_tokens(turn.user_text + turn.reply) + 10
            if room < 0:
                break
            fitting.insert(0, turn)
        if not fitting or any(turn.conversation == GIVEN for turn in fitting):
            return fitting
        # Dropping one turn each time would outdate the cached history each time.
        if self._oldest and fitting[0].id > self._oldest:
            fitting = fitting[-max(1, int(len(fitting) * KEPT_AFTER_A_CUT)) :]
        fitting = [turn for turn in fitting if turn.id >= self._oldest]
        self._oldest = fitting[0].id if fitting else 0
        return fitting

    def opening(self, conversation: Conversation, window: Sequence[Turn]) -> list[Message]:
        messages = self.stable(conversation)
        for turn in window:
            messages += [Message("user", _as_text(turn.user_text)), Message("assistant", turn.reply)]
        return messages

    def render(self, record: TurnRecord, conversation: Conversation, read: int) -> None:
        """`read` is how far the user has read. What does not fit is left out, the least needed first."""
        while self.model.count_tokens(body := _body(record, read)) > self.model.budget * TURN_SHARE:
            if part := next((each for each in ("episodes", "facts") if getattr(record.memory, each)), None):
                record.memory = record.memory.model_copy(update={part: getattr(record.memory, part)[:-1]})
            elif len(record.overheard) > MOST_KEPT:
                record.overheard.pop(0)
            elif record.passages:
                record.passages.pop()
            else:
                break
        last = f"{body}\n{self._reminder(record)}".rstrip()
        window = self.window(conversation, record.history, self.model.count_tokens(last) + 100)
        record.prompt = [*self.opening(conversation, window), Message("user", last)]
        record.sources = [each.source for each in record.passages]

    def _reminder(self, record: TurnRecord) -> str:
        languages = {record.language, *(turn.details.get("language", ENGLISH) for turn in record.history)}
        return render(
            __file__,
            "reminder",
            record=record,
            name=self.name,
            language=record.language if languages != {ENGLISH} else None,
            is_on="reminder" not in self.off,
        )


def _body(record: TurnRecord, read: int) -> str:
    return _as_text(render(__file__, "turn", record=record, read=read))


def _as_text(text: str) -> str:
    """Only we may write a reminder."""
    return _REMINDER_TAG.sub(r"(\1)", text)
