"""The `openai:MODEL` back end: chat completions at OpenAI, or at any server that has them."""

import math
from collections.abc import AsyncIterator, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import BaseModel

from avatar.console import note
from avatar.llm.base import ANSWER_ROOM, SLOW_BUDGET, context_for
from avatar.llm.failures import Advice, RejectedError, broke_off, explain, overflowed, unreachable
from avatar.llm.json_schemas import closed, grammar_safe
from avatar.llm.keys import client_options, is_safe_for_keys, is_this_machine, read_key, read_url, why_unsafe
from avatar.llm.listening import listen
from avatar.llm.ollama_chat import ollama_answer
from avatar.llm.openai_stream import Reader, was_truncated
from avatar.llm.remote import (
    HOSTED_BUDGET,
    LIKELY_THINKING,
    LONGEST_TOKEN,
    THINKING_ROOM,
    Call,
    RemoteBackend,
)
from avatar.llm.servers import Served, describe
from avatar.llm.thinking import Thinking
from avatar.schemas.errors import ModelError
from avatar.schemas.model import Message, Question
from avatar.templates import render

if TYPE_CHECKING:
    from openai import AsyncOpenAI

OFFICIAL_HOST = "api.openai.com"
BLIND_BUDGET = 2_800  # where the context is unknown; it leaves room for an answer in 4,096
OWN_BUDGET = 24_000  # a server on this machine reads more slowly than a hosted one
OLLAMA_CONTEXT = 16_384  # enough for a reading, and little enough for a laptop's memory
LETTERS = ascii_uppercase[:20]  # servers list twenty likely tokens at most
MOST_WEIGHED = 2  # questions; each costs calls that repeat the context, so more are asked all at once

TEMPERATURE = 0.4
# What a request can do without, and the word by which a server complains of each.
OPTIONAL = {
    "prompt_cache_options": "prompt_cache",
    "reasoning_effort": "reasoning",
    "temperature": "temperature",
    "stream_options": "stream_options",
    "stream": "stream",
}

OFFICIAL_ADVICE = Advice(
    key="Set OPENAI_API_KEY to a valid key, or OPENAI_BASE_URL to a server of your own.",
    model="Name a model that your key can use, as in --llm openai:MODEL.",
    connection="Check your connection, then try again.",
)
SERVER_ADVICE = Advice(
    key="Set OPENAI_API_KEY to the key that the server at OPENAI_BASE_URL expects.",
    model="Name a model that the server has, and check that OPENAI_BASE_URL ends in /v1.",
    connection="Check that the server is running and that OPENAI_BASE_URL points to its /v1.",
    overflow="Set AVATAR_CONTEXT_TOKENS lower, or give the server more context.",
)


@dataclass
class LetterCall(Call):
    """A call for one token, made to see which tokens were likely."""

    candidates: dict[str, float] = field(default_factory=dict)


class OpenAIModel(RemoteBackend):
    def __init__(self, model: str, kind: str = "openai", url: str = "") -> None:
        self.model = model
        self._url = url or read_url("OPENAI_BASE_URL", f"https://{OFFICIAL_HOST}/v1")
        self._official = f".{urlsplit(self._url).hostname}".endswith(f".{OFFICIAL_HOST}")
        super().__init__(f"{kind}:{model}")
        self.advice = OFFICIAL_ADVICE if self._official else SERVER_ADVICE
        if not is_safe_for_keys(self._url):
            self.advice = replace(self.advice, key=why_unsafe("OPENAI_BASE_URL"))
        self.may_share_context = not self._official
        self.likely_thinking = LIKELY_THINKING * self._official
        # These are corrected by what the server does.
        self.has_logprobs = True
        self.has_thinking_room = self._official
        self.thinking_room = THINKING_ROOM if self._official else THINKING_ROOM // 2
        self._refused: set[str] = set()  # of OPTIONAL
        self._is_plain = self._official  # it is known not to think aloud in its reply
        self._limit_field = "max_completion_tokens" if self._official else "max_tokens"

    @cached_property
    def served(self) -> Served:
        if self._official:
            return Served(self.model, self._url)
        return describe(self._url, self._key(), self.model)

    @cached_property
    def is_small(self) -> bool:
        return self.served.is_small

    @cached_property
    def context(self) -> int:
        if not self.served.most_context:
            return self.served.context or context_for(self.budget)
        usual = OLLAMA_CONTEXT // 2 if self.is_small else OLLAMA_CONTEXT
        wanted = context_for(self.set_budget) if self.set_budget else usual
        return min(max(wanted, self.served.context), self.served.most_context)

    @property
    def _knows_context(self) -> bool:
        return bool(self.served.context or self.served.most_context)

    @cached_property
    def budget(self) -> int:
        if not self._knows_context:
            return self.set_budget or (HOSTED_BUDGET if self._official else BLIND_BUDGET)
        fits = max(self.context - ANSWER_ROOM, self.context // 2)
        if self.set_budget:
            return min(self.set_budget, fits)
        worth = OWN_BUDGET if is_this_machine(self.served.cloud or self._url) else HOSTED_BUDGET
        return min(SLOW_BUDGET if self.is_small else worth, fits, self.context * 7 // 8)

    def check(self) -> None:
        if not self._key() and self._official:
            raise ModelError(f"{self.name} needs a key.", hint=self.advice.key)
        if not (self._official or self.set_budget or self._knows_context):
            _tell_budget(self.name, self.budget)

    def patience(self, call: Call) -> float:
        """A server on a laptop takes minutes to read a long prompt."""
        is_reading = call.is_a_reply and not call.text and self._knows_context and is_this_machine(self._url)
        return super().patience(call) + is_reading * (self._estimate(call) // 10)

    def _key(self) -> str:
        return read_key("OPENAI_API_KEY") if is_safe_for_keys(self._url) else ""

    def _client_options(self) -> dict[str, Any]:
        return client_options(self._url)

    @cached_property
    def _client(self) -> "AsyncOpenAI":
        import httpx  # noqa: F401 - the SDK looks into it, and another thread may have half imported it
        import openai

        return openai.AsyncOpenAI(
            api_key=self._key() or "none",  # the SDK insists on one; local servers ignore it
            base_url=self._url,
            timeout=openai.Timeout(None, connect=5),  # `patience` limits the rest
            http_client=openai.DefaultAsyncHttpxClient(**self._client_options()),
        )

    def _messages(self, call: Call) -> Sequence[Message]:
        """OpenAI shows the model its schema. Other servers may only enforce it, or not even that."""
        return call.messages if self._official else call.with_schema_in_prompt()

    def as_sent(self, messages: Sequence[Message], schema: type[BaseModel]) -> str:
        if self._official:
            return super().as_sent(messages, schema)
        return _prompt_text(Call(messages, 0, schema))

    def choose(self, context: str, questions: Sequence[Question]) -> list[list[float]]:
        if len(questions) > MOST_WEIGHED:
            return super().choose(context, questions)
        weighed = [self._weigh(context, question) for question in questions]
        left = [question for question, weights in zip(questions, weighed, strict=True) if not weights]
        asked = iter(super().choose(context, left))
        return [weights or next(asked) for weights in weighed]

    def _weigh(self, context: str, question: Question) -> list[float]:
        """Small models favour a letter whatever it stands for, so they see both orders."""
        forward = self._weigh_letters(context, question)
        if self._official or not forward:
            return forward
        backward = self._weigh_letters(context, replace(question, options=question.options[::-1]))
        return [(first + second) / 2 for first, second in zip(forward, reversed(backward), strict=False)]

    def _weigh_letters(self, context: str, question: Question) -> list[float]:
        """The probability of each option's letter; empty where the server cannot say."""
        if not self.has_logprobs or len(question.options) > len(LETTERS):
            return []
        options = dict(zip(LETTERS, question.options, strict=False))
        prompt = render(__file__, "letter", context=context, question=question, options=options)
        call = LetterCall([Message("user", prompt)], max_tokens=1)
        with suppress(RejectedError):  # asking will meet any fault other than the log-probabilities
            list(self.run(call))
        weights = dict.fromkeys(options, 0.0)
        for token, logprob in call.candidates.items():
            if (letter := token.strip(" \n(*.")) in weights:
                weights[letter] += math.exp(logprob)
        total = sum(weights.values())
        if not total:
            self.has_logprobs = False
            return []
        return [weight / total for weight in weights.values()]

    def exchange(self, call: Call) -> Generator[str, None, None]:
        is_letter = isinstance(call, LetterCall)
        reader = Reader(call, Thinking(may_be_unopened=not (self._is_plain or is_letter)))
        may_restart = not self.has_thinking_room and not is_letter and self.thinking_room > 0
        with closing(self._chunks(call)) as chunks:
            for chunk in chunks:
                if piece := reader.read(chunk):
                    yield piece
                if may_restart and reader.thought and not call.text:
                    break
                if reader.thinking.held > (call.max_tokens + call.room) * LONGEST_TOKEN:
                    yield reader.thinking.release()
        if may_restart and not call.text and (reader.thought or call.ending == "incomplete"):
            yield from self._restart_with_room(call, is_sure=reader.thought or not reader.thinking.held)
            return
        if reader.thinking.held:
            self._is_plain |= call.schema is None  # a schema would have kept it from thinking
            yield reader.thinking.release()
        if not self._official and was_truncated(_prompt_text(call), call.prompt_tokens):
            cut = f" (the server cut it to {call.prompt_tokens:,} tokens)"
            raise overflowed(self.name, self.advice, cut)
        elif isinstance(call, LetterCall) and call.text and not reader.thought:
            call.candidates = reader.first_token

    def _restart_with_room(self, call: Call, *, is_sure: bool) -> Generator[str, None, None]:
        """The model thinks first, or may do, which would use up the room for its answer."""
        self.has_thinking_room = True
        self.count(call)
        call.start_over()
        with self.room_for_thinking(call, 0):
            yield from self.exchange(call)
        self.has_thinking_room = is_sure or not self._is_plain

    def _chunks(self, call: Call, *, may_think: bool = False) -> Generator[dict[str, Any], None, None]:
        import openai

        # Errors are not chained, because the SDK's own text may quote the key.
        request = self._request(call)
        if may_think:
            request.pop("reasoning_effort", None)
        if self.served.most_context:
            answer = ollama_answer(self._client, self.served.url, self.context, request, call)
        else:
            answer = _answer(self._client, request, call)
        try:
            yield from listen(answer, lambda: self.patience(call))
        except (openai.APIConnectionError, ValueError):
            raise (broke_off if call.accepted else unreachable)(self.name, self.advice) from None
        except openai.APIError as error:
            status = getattr(error, "status_code", None)
            complaint, failure = str(error).lower(), explain(self.name, self.advice, status, error.body)
            if status not in (400, 422):
                raise failure from None
            if self._adapt(call, request, complaint):
                yield from self._chunks(call, may_think=may_think)
            elif (
                isinstance(failure, RejectedError)
                and "reasoning_effort" in request
                and "logprob" not in complaint
            ):
                # A model that must think may not say so. Gemini's complaint is only "invalid argument".
                call.room = call.room or self.spending_cap.affordable(self.thinking_room)
                yield from self._chunks(call, may_think=True)
            else:
                raise failure from None
        finally:
            if may_think and call.accepted:
                self._refused.add("reasoning_effort")
                self.has_thinking_room = True

    def _adapt(self, call: Call, request: dict[str, Any], complaint: str) -> bool:
        """Gives up the part of the request that the server complains of. Returns whether there was one."""
        if "max_tokens" in request and "max_completion_tokens" in complaint and "unsupported" in complaint:
            # OpenAI's thinking models, also from behind a gateway.
            self._limit_field, self.has_thinking_room = "max_completion_tokens", True
            call.room = self.spending_cap.affordable(self.thinking_room)
            return True
        if refused := next(
            (each for each, word in OPTIONAL.items() if each in request and word in complaint), None
        ):
            self._refused |= {refused, "stream_options"} if refused == "stream" else {refused}
            return True
        return self.shrink_room(call, complaint)

    def _request(self, call: Call) -> dict[str, Any]:
        request: dict[str, Any] = {
            "model": self.model,
            "messages": [
                {"role": message.role, "content": message.content} for message in self._messages(call)
            ],
            "stream": True,
            "stream_options": {"include_usage": True},
            self._limit_field: call.max_tokens + call.room,
        }
        if self._official and "prompt_cache_options" not in self._refused:
            _cache_only_what_is_stable(request)
        if not self._official:  # Ollama would sample at 1.0, and think first
            request |= {"temperature": TEMPERATURE if call.is_a_reply else 0, "reasoning_effort": "none"}
        request = {name: value for name, value in request.items() if name not in self._refused}
        if isinstance(call, LetterCall):
            request.update({self._limit_field: 1}, logprobs=True, top_logprobs=len(LETTERS))
        if call.schema is not None:
            schema = _strict(call.schema) if self._official else grammar_safe(closed(call.schema))
            form = {"name": "answer", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": form}
        return request


def _strict(schema: type[BaseModel]) -> object:
    """As the SDK's own `parse` would send it."""
    from openai import pydantic_function_tool

    return pydantic_function_tool(schema)["function"]["parameters"]


async def _answer(
    client: "AsyncOpenAI", request: dict[str, Any], call: Call
) -> AsyncIterator[dict[str, Any]]:
    """The chunks of a stream, or a whole answer as one chunk."""
    answer = await client.chat.completions.create(**request)
    call.accepted = True
    if not request.get("stream"):
        whole = answer.to_dict(warnings=False)
        yield whole | {
            "choices": [each | {"delta": each.get("message")} for each in whole.get("choices") or []]
        }
        return
    async with answer as chunks:
        async for chunk in chunks:
            yield chunk.to_dict(warnings=False)


@cache
def _tell_budget(name: str, budget: int) -> None:
    note(
        f"{name} gets a budget of {budget:,} tokens a prompt, since the server does not tell its context. "
        "If it takes more, set AVATAR_CONTEXT_TOKENS, as to 24000."
    )


def _cache_only_what_is_stable(request: dict[str, Any]) -> None:
    """By default OpenAI writes every whole prompt to its cache, at a quarter more than the price."""
    request["prompt_cache_options"] = {"mode": "explicit"}
    earlier = request["messages"][:-1]
    for message in earlier[:1] + earlier[1:][-1:]:  # the system message, and the end of the history
        part = {"type": "text", "text": message["content"], "prompt_cache_breakpoint": {"mode": "explicit"}}
        message["content"] = [part]


def _prompt_text(call: Call) -> str:
    return "\n".join(message.content for message in call.with_schema_in_prompt())
