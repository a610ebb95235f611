"""What the back ends outside this process share: one call's life, from request to verdict."""

import json
import re
from abc import abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from pydantic import BaseModel

from avatar.llm.base import Backend
from avatar.llm.failures import Advice, OverflowedError, PassingError, broke_off, overflowed, refused, silent
from avatar.llm.json_schemas import closed, mend_choices, outline
from avatar.llm.listening import SilenceError
from avatar.llm.slots import Slots
from avatar.llm.stopping import pause, raise_if_stopped
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.model import Message
from avatar.settings import environment
from avatar.templates import render

HOSTED_BUDGET = 80_000  # every note on a novel, with history and passages; the context is half as much again
HOSTED_CONCURRENCY = 4
THINKING_ROOM = 8_000  # services count hidden thinking against the output limit
LIKELY_THINKING = 1_000  # tokens a call; a guess, since services publish no figure
LEAST_ANSWER = 2_000  # tokens that any model can write
LONGEST_TOKEN = 5  # characters, as a generous average
SILENCE_SECONDS = 120
MOST_WORKING_SECONDS = 3600
PAUSES = (1, 10, 30)  # seconds before each repeat of a call that failed after it had begun

_SLOTS = Slots()
_TOO_MANY_TOKENS = re.compile(
    r"max_(?:completion_|new_|output_)?tokens|in the completion|output tokens|maxoutputtokens", re.IGNORECASE
)

Ending = Literal["complete", "incomplete", "refusal", "overflow"]


@dataclass
class Call:
    """One request, and what has come back so far."""

    messages: Sequence[Message]
    max_tokens: int
    schema: type[BaseModel] | None = None
    is_a_reply: bool = False

    room: int = 0  # for thinking, beyond `max_tokens`
    accepted: bool = False  # the service began to answer, so the call is counted
    text: str = ""
    prompt_tokens: int = 0
    output_tokens: int = 0
    ending: Ending | None = None

    def start_over(self) -> None:
        self.accepted, self.text, self.ending = False, "", None
        self.prompt_tokens = self.output_tokens = 0

    def with_schema_in_prompt(self) -> list[Message]:
        *earlier, last = self.messages
        if self.schema is not None:
            schema = outline(closed(self.schema))
            last = replace(last, content=render(__file__, "schema", request=last.content, schema=schema))
        return [*earlier, last]


class RemoteBackend(Backend):
    advice: Advice
    has_thinking_room = True  # the service may write more than the caller asked for
    thinking_room = THINKING_ROOM
    may_share_context = False  # calls under way may have one context between them

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self._undercount = 1.0
        settings = environment()
        self.set_budget = settings.context_tokens
        self.concurrency = settings.concurrency or HOSTED_CONCURRENCY
        self.silence = settings.silence_seconds or SILENCE_SECONDS

    @cached_property
    def budget(self) -> int:
        return self.set_budget or HOSTED_BUDGET

    @abstractmethod
    def exchange(self, call: Call) -> Generator[str, None, None]:
        """Send the call, yield its visible text, and note its counts and its ending on it."""

    def likely_tokens(self, text: str) -> int:
        return round(0.9 * self.count_tokens(text))  # four characters of English a token

    def as_sent(self, messages: Sequence[Message], schema: type[BaseModel]) -> str:
        return super().as_sent(messages, schema) + json.dumps(closed(schema), separators=(",", ":"))

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[str]:
        call = Call(messages, max_tokens, is_a_reply=True)
        with closing(self.run(call)) as pieces:
            for piece in pieces:
                yield piece
                # The room left for thinking is not for a longer reply.
                if self.has_thinking_room and len(call.text) > max_tokens * LONGEST_TOKEN:
                    return
        if not call.text.strip():
            raise UnusableAnswerError(
                f"{self.name} gave an empty reply. Try again.", hint="Or pick another model with --llm."
            )

    def write_json(self, messages: Sequence[Message], schema: type[BaseModel], max_tokens: int) -> str:
        call = Call(messages, max_tokens, schema)
        list(self.run(call))
        return mend_choices(call.text, closed(schema)) if call.ending == "complete" else ""

    def run(self, call: Call) -> Generator[str, None, None]:
        """The SDKs repeat a request only until the answer begins. What fails later is repeated here."""
        raise_if_stopped()
        self.check()
        call.messages = [Message(message.role, _well_formed(message.content)) for message in call.messages]
        pauses = list(PAUSES[:1] if call.is_a_reply else PAUSES)
        while True:
            in_company = self.may_share_context and self.concurrency > 1 and not call.is_a_reply
            try:
                yield from self._attempt(call)
                return
            except OverflowedError:
                if not in_company:
                    raise
                self.concurrency = 1
            except PassingError:
                if not (call.accepted and pauses) or (call.is_a_reply and call.text):
                    raise
                pause(pauses.pop(0))
            call.start_over()

    def _attempt(self, call: Call) -> Generator[str, None, None]:
        # A reply waits on its reader, who must not keep a slot from others.
        slot = nullcontext() if call.is_a_reply else _SLOTS.one_of(lambda: self.concurrency)
        with slot, self.room_for_thinking(call, self.most_read(call) + call.max_tokens):
            try:
                with closing(self.exchange(call)) as pieces:
                    for piece in pieces:
                        call.text += piece
                        yield piece
            except SilenceError:
                raise silent(self.name, self.advice, self.patience(call)) from None
            finally:
                self.count(call)
        if call.ending is None:
            raise broke_off(self.name, self.advice)
        if call.ending == "refusal":
            raise refused(self.name)
        if call.ending == "overflow":
            raise overflowed(self.name, self.advice)

    def patience(self, call: Call) -> float:
        """Seconds of silence to bear. JSON may come whole, from a slow server that has other calls too."""
        if call.is_a_reply or call.text:
            return self.silence
        return self.silence + min(self._estimate(call) // 10 + call.max_tokens, MOST_WORKING_SECONDS)

    def most_read(self, call: Call) -> int:
        """The prompt's tokens at the most, going also by what the service has counted so far."""
        return round(self._undercount * self._estimate(call))

    def _estimate(self, call: Call) -> int:
        schema = _schema_text(call.schema) if call.schema else ""
        return self.count_tokens("".join(each.content for each in call.messages) + schema) + 10

    @contextmanager
    def room_for_thinking(self, call: Call, needed: int) -> Iterator[None]:
        """Thinking is paid for too, so it gets only what the spending cap leaves."""
        with self.spending_cap.reserved(
            needed, spare=self.thinking_room * self.has_thinking_room
        ) as call.room:
            yield

    def shrink_room(self, call: Call, complaint: str) -> bool:
        """Some models cannot write as much as they are offered. Returns whether to ask again."""
        if not _TOO_MANY_TOKENS.search(complaint):
            return False
        if call.room:
            self.thinking_room = call.room = call.room // 4 if call.room > 1000 else 0
        elif call.max_tokens > LEAST_ANSWER:
            call.max_tokens = call.max_tokens * 2 // 3
        else:
            return False
        return True

    def count(self, call: Call) -> None:
        """Services report their counts last, so a call that was stopped early is estimated."""
        if call.accepted:
            self._undercount = max(self._undercount, call.prompt_tokens / self._estimate(call))
            prompt = "\n".join(message.content for message in call.messages)
            self.record(
                call.prompt_tokens or self.count_tokens(prompt),
                call.output_tokens or self.count_tokens(call.text),
            )


@lru_cache(maxsize=32)
def _schema_text(schema: type[BaseModel]) -> str:
    """It is slow to make, and wanted at each piece of a streamed answer."""
    return str(schema.model_json_schema())


def _well_formed(text: str) -> str:
    """Outside a UTF-8 locale, typed Korean arrives as escaped bytes, which cannot be sent."""
    try:
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    except UnicodeEncodeError:
        return text.encode("utf-8", "replace").decode("utf-8")
