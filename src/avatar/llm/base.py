"""What all back ends share: validated output with retries, choices by asking, and counting."""

import json
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextvars import copy_context
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, create_model

from avatar.llm.spending_cap import SpendingCap
from avatar.llm.stopping import stopped_by
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.model import Message, Parsed, Question, Request, Usage
from avatar.templates import render
from avatar.threads import as_finished

ATTEMPTS = 3
SLOW_BUDGET = 3_400  # tokens; what a small model reads in good time, and can make use of
ANSWER_ROOM = 1_300  # tokens of a context, at the least, for a schema and an answer
LONGEST_REPLY = 4_000  # tokens

_WIDE = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60]")
_CYRILLIC = re.compile("[\u0400-\u045f]")


class Backend(ABC):
    """A `LanguageModel`. Making one is cheap: it loads and connects on the first call."""

    name: str
    likely_thinking = 0  # hidden tokens that a call is likely to write beyond its answer
    concurrency = 1
    english_only = False
    reading_speed: float | None = None  # tokens of a book a second, where the wait is worth a warning

    def __init__(self) -> None:
        self.usage = Usage()
        self.spending_cap = SpendingCap()
        self._counting = threading.Lock()
        self.stop_preparing = threading.Event()

    @cached_property
    def budget(self) -> int:
        return SLOW_BUDGET

    @cached_property
    def is_small(self) -> bool:
        return False

    @cached_property
    def context(self) -> int:
        """Where only the budget is known, it is taken to leave room for an answer."""
        return context_for(self.budget)

    @cached_property
    def reply_tokens(self) -> int:
        return min(self.budget // 8, self.context - self.budget, LONGEST_REPLY)

    @abstractmethod
    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[str]: ...

    @abstractmethod
    def write_json(self, messages: Sequence[Message], schema: type[BaseModel], max_tokens: int) -> str:
        """One attempt at JSON that fits the schema."""

    def check(self) -> None:  # noqa: B027
        """Raise now for what would fail the first call, such as a missing key. Sends no text."""

    def start_loading(self) -> None:  # noqa: B027
        """Load in the background, while the caller does other work."""

    def cache_prefix(self, messages: Sequence[Message]) -> None:  # noqa: B027
        """Many prompts, in this run and later ones, will begin with these messages."""

    def prepare(self, messages: Sequence[Message]) -> None:  # noqa: B027
        """Get ready for a prompt that begins with these messages, where that saves time."""

    def count_tokens(self, text: str) -> int:
        # English runs to four characters a token. Scripts that tokenizers know less can cost a token a byte.
        plain = len(text.encode("ascii", "ignore"))
        wide, cyrillic = (len(each.findall(text)) if plain < len(text) else 0 for each in (_WIDE, _CYRILLIC))
        others = len(text.encode("utf-8", "replace")) - plain - 3 * wide - 2 * cyrillic
        return int(plain / 3.6 + 1.5 * wide + 0.6 * cyrillic) + others + 1

    def likely_tokens(self, text: str) -> int:
        """For estimates of cost, where `count_tokens` errs high."""
        return self.count_tokens(text)

    def as_sent(self, messages: Sequence[Message], schema: type[BaseModel]) -> str:
        """All that the model reads for a JSON answer."""
        return "\n".join(message.content for message in messages)

    def record(self, prompt_tokens: int, output_tokens: int) -> None:
        self.spending_cap.spend(prompt_tokens + output_tokens)
        with self._counting:
            self.usage.calls += 1
            self.usage.prompt_tokens += prompt_tokens
            self.usage.output_tokens += output_tokens

    def generate_json(self, messages: Sequence[Message], schema: type[Parsed], *, max_tokens: int) -> Parsed:
        request = list(messages)
        for attempt in range(1, ATTEMPTS + 1):
            # An answer cut short is the usual fault, so each attempt has more room.
            answer = self.write_json(request, schema, max_tokens * attempt)
            try:
                return schema.model_validate_json(outermost_object(answer))
            except ValidationError as error:
                fault = _first_fault(error)
            retry = render(__file__, "retry", request=messages[-1].content, fault=fault)
            request = [*messages[:-1], Message("user", retry)]
        raise UnusableAnswerError(
            f"{self.name} gave no valid JSON in {ATTEMPTS} attempts ({fault}).",
            hint="Run the command again, or pick another model with --llm.",
        )

    def generate_json_each(self, requests: Sequence[Request[Parsed]]) -> Iterator[tuple[int, Parsed | None]]:
        def answer(request: Request[Parsed]) -> Parsed | None:
            try:
                with stopped_by(abandoned):
                    return self.generate_json(request.messages, request.schema, max_tokens=request.max_tokens)
            except UnusableAnswerError:
                return None

        context = copy_context()  # so that whatever stops the caller stops these calls
        abandoned = threading.Event()
        try:
            yield from as_finished(
                self.concurrency, lambda request: context.copy().run(answer, request), requests
            )
        finally:
            abandoned.set()

    def choose(self, context: str, questions: Sequence[Question]) -> list[list[float]]:
        if not questions:
            return []
        fields: dict[str, Any] = {
            f"answer_{number}": (Literal[question.options], ...)
            for number, question in enumerate(questions, 1)
        }
        prompt = render(__file__, "ask", context=context, questions=questions)
        room = 30 + sum(10 + self.count_tokens(json.dumps(max(q.options, key=len))) for q in questions)
        answers = self.generate_json(
            [Message("user", prompt)], create_model("Answers", **fields), max_tokens=room
        )
        return [
            [float(option == answer) for option in question.options]
            for question, answer in zip(questions, answers.model_dump().values(), strict=True)
        ]


def context_for(budget: int) -> int:
    """With room for a long answer."""
    return budget + max(ANSWER_ROOM, (budget + 1) // 2)


def outermost_object(answer: str) -> str:
    """Servers that do not enforce the schema often wrap the JSON in a code fence."""
    start, end = answer.find("{"), answer.rfind("}")
    return answer[start : end + 1] if 0 <= start < end else answer


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = ".".join(str(part) for part in fault["loc"])
    return f"{place}: {fault['msg']}"[:200] if place else fault["msg"][:200]
