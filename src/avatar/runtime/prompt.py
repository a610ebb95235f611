"""The third step of a turn: a prompt that fits the model's budget, with the stable part first."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache, partial

from avatar.llm.base import Backend
from avatar.runtime.record import GIVEN, TurnRecord
from avatar.schemas.errors import AvatarError
from avatar.schemas.model import Message, is_capable
from avatar.schemas.profile import Profile
from avatar.schemas.user import Conversation, Turn, Wish
from avatar.story.few_shot import own_speeches
from avatar.story.recap import Episode, all_known
from avatar.story.view import View
from avatar.templates import render
from avatar.text.language import ENGLISH
from avatar.text.prose import count_words, sentence_ends

TURN_SHARE = 0.42  # of the budget, at most, for the message and what goes with it
IDENTITY_SHARE = 0.65  # of the budget, at most, for SOUL.md, the conduct and USER.md
STABLE_SHARE = 0.7  # of the budget, at most, for the stable part with its notes
STABLE_TOKENS_A_WORD = 14  # of passages, so that four fifths of a prompt can come from the cache
PASSAGE_WORDS = 230
FEW_WORDS = 170  # of notes, for a small model, whose first word waits until it has read them
MOST_PASSAGE_WORDS = 2500
MOST_SPEECH_WORDS = 800
REPLY_WORDS = 30  # after which a small model is stopped
TOKENS_A_WORD, TOKENS_A_FOREIGN_WORD = 4, 12
WISHED_WORDS: dict[Wish | None, int] = {"shorter": 15, "longer": 150, "vivid": 100}
KEPT_AFTER_A_CUT = 0.7
MOST_KEPT = 3  # of the lines overheard in a group chat, where room is short

_LIST_ITEM = re.compile(r"^\s*(?:[-*]|\d+[.)]) ", re.MULTILINE)
_REMINDER_TAG = re.compile(r"<(/?reminder)>", re.IGNORECASE)


def passage_words(model: Backend) -> int:
    """Passages are read afresh each turn, and a small budget means a model that reads slowly."""
    return min(MOST_PASSAGE_WORDS, max(PASSAGE_WORDS, (model.budget - 2000) // 9))


class Prompter:
    def __init__(
        self,
        model: Backend,
        view: View,
        profile: Profile,
        few_shot: Sequence[Message],
        off: Collection[str],
        scene: str = "",
    ) -> None:
        self.model, self.view, self.profile, self.off = model, view, profile, off
        self.is_capable, self.scene, self.few_shot = is_capable(model), scene, few_shot
        words = min(MOST_SPEECH_WORDS, model.budget // 30)
        has_speeches = self.is_capable and "few_shot" not in off
        self.speeches = own_speeches(view, profile.character_id, words) if has_speeches else []
        self.passage_words = passage_words(model)
        if view.is_noted and not self.is_capable:
            self.passage_words = max(FEW_WORDS, model.budget // 40)
        elif view.is_noted:
            known = sum(model.count_tokens(each.text) for each in self._known(model.budget))
            self.passage_words = min(self.passage_words, max(PASSAGE_WORDS, known // STABLE_TOKENS_A_WORD))
        self._stable = lru_cache(1)(self._render_stable)
        self._oldest = 0  # the id of the first turn in the last prompt

    def check(self, message: str) -> None:
        most = self.model.budget // 4
        if self.model.count_tokens(message) > most:
            raise AvatarError(
                f"That message is too long for {self.model.name}, which takes about {most * 2 // 3:,} "
                "English words at once. Send it in parts.",
                hint="Or pick a larger model with --llm.",
            )

    def most_words(self, record: TurnRecord) -> int:
        """A small model wanders if it is left to go on, so it is stopped unless more is wanted."""
        if self.is_capable or record.intent == "asks_for_recap":
            return self.model.reply_tokens * 3 // 5  # with room to end the sentence
        return WISHED_WORDS.get(record.memory.wish, REPLY_WORDS)

    def is_long_enough(self, record: TurnRecord) -> bool:
        """A list is left to finish."""
        reply = record.reply
        is_whole = max(sentence_ends(f"{reply} A"), default=-1) >= len(reply)
        is_full = (
            record.language != ENGLISH and self.model.count_tokens(reply) >= 0.9 * self.model.reply_tokens
        )
        is_long = is_full or count_words(reply) >= self.most_words(record)
        return is_whole and is_long and not _LIST_ITEM.search(reply)

    def most_tokens(self, record: TurnRecord) -> int:
        """With room to end a sentence. A word of another language may take many."""
        each = TOKENS_A_WORD if record.language == ENGLISH else TOKENS_A_FOREIGN_WORD
        return min(self.model.reply_tokens, each * self.most_words(record))

    def stable(self, conversation: Conversation) -> list[Message]:
        """What changes only with the position and the identity files."""
        return list(self._stable(conversation.soul, "" if self.scene else conversation.user_notes))

    def _render_stable(self, soul: str, user_notes: str) -> list[Message]:
        fields = {"soul": soul, "user_notes": user_notes, "scene": self.scene, "is_capable": self.is_capable}
        system = partial(render, __file__, "system", **fields)
        most = self.model.budget * IDENTITY_SHARE + self.model.count_tokens(self.scene)
        if (size := self.model.count_tokens(system(known=[], speeches=[]))) > most:
            raise AvatarError(
                f"SOUL.md and USER.md are too long for {self.model.name}.",
                hint="Shorten them (see `avatar identity paths`) and start a new conversation, or pick a "
                "larger model with --llm.",
            )
        size += self.model.count_tokens("\n".join(self.speeches))
        known = self._known(int(self.model.budget * STABLE_SHARE) - size)
        return [Message("system", system(known=known, speeches=self.speeches)), *self.few_shot]

    def _known(self, tokens: int) -> list[Episode]:
        if not self.is_capable or "recall" in self.off:
            return []
        return all_known(self.view, self.profile, tokens, self.model.count_tokens)

    def _room(self, conversation: Conversation) -> int:
        stable = self.stable(conversation)
        return self.model.budget - sum(self.model.count_tokens(each.content) + 5 for each in stable)

    def window(self, conversation: Conversation, history: Sequence[Turn], reserve: int = 0) -> list[Turn]:
        """The latest turns that fit."""
        room = self._room(conversation) - max(reserve, 2 * self.passage_words + 350)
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
        """`read` is the user's bookmark. What does not fit is left out, the least needed first."""
        room = min(self.model.budget * TURN_SHARE, self._room(conversation) - 200)
        while self.model.count_tokens(body := self._body(record, conversation.soul, read)) > room:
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
        languages.add(self.view.story.language_name)
        return render(
            __file__,
            "reminder",
            record=record,
            name=self.profile.name,
            is_capable=self.is_capable,
            language=record.language if languages != {ENGLISH} else None,
            scene=self.scene,
            is_on="reminder" not in self.off,
        )

    def _body(self, record: TurnRecord, soul: str, read: int) -> str:
        is_ahead = read < self.view.read_to
        return _as_text(
            render(
                __file__,
                "turn",
                record=record,
                soul=soul,
                read=read,
                is_ahead=is_ahead,
                is_capable=self.is_capable,
            )
        )


def _as_text(text: str) -> str:
    """Only we may write a reminder."""
    return _REMINDER_TAG.sub(r"(\1)", text)
