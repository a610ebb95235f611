"""The `anthropic:MODEL` back end, on the Anthropic SDK."""

import re
from collections.abc import AsyncIterator, Generator
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from avatar.llm.failures import Advice, broke_off, explain, unreachable
from avatar.llm.json_schemas import closed
from avatar.llm.keys import client_options, is_safe_for_keys, read_key, read_url, why_unsafe
from avatar.llm.listening import listen
from avatar.llm.remote import LIKELY_THINKING, Call, Ending, RemoteBackend
from avatar.schemas.errors import ModelError

if TYPE_CHECKING:
    from anthropic.resources import AsyncMessages

OFFICIAL_URL = "https://api.anthropic.com"
SCHEMA_PROMPT = 400  # tokens that the service adds to explain a schema
LONG_ANSWER = 2_000  # tokens
ENDINGS: dict[str, Ending] = {
    "end_turn": "complete",
    "stop_sequence": "complete",
    "refusal": "refusal",
    "model_context_window_exceeded": "overflow",
}
_TOO_COMPLEX = re.compile(r"grammar|too complex|too many .*parameters", re.IGNORECASE)


class Claude(RemoteBackend):
    likely_thinking = LIKELY_THINKING

    def address(self) -> str:
        url = read_url("ANTHROPIC_BASE_URL", OFFICIAL_URL)
        if not is_safe_for_keys(url):
            raise ModelError(why_unsafe("ANTHROPIC_BASE_URL"))
        return url

    def effort(self, call: Call) -> str:
        """Left to itself, Claude thinks hard before everything, and that is paid for as output."""
        return "low" if call.is_a_reply or call.max_tokens < LONG_ANSWER else "medium"

    def count_tokens(self, text: str) -> int:
        # Recent Claude models make up to 35% more tokens of a text than earlier ones.
        return round(1.35 * super().count_tokens(text))

    def most_read(self, call: Call) -> int:
        return super().most_read(call) + SCHEMA_PROMPT * (call.schema is not None)


class AnthropicModel(Claude):
    advice = Advice(
        key="Set ANTHROPIC_API_KEY to a valid key from platform.claude.com.",
        model="Name a model that your key can use, as in --llm anthropic:claude-sonnet-5-6.",
        connection="Check your connection, and ANTHROPIC_BASE_URL if you set it, then try again.",
    )

    def __init__(self, model: str) -> None:
        super().__init__(f"anthropic:{model}")
        self.model = model
        # These are corrected by what the service does.
        self._takes_effort = True
        self._too_complex: list[dict[str, Any]] = []  # schemas, by value since some are made anew each time

    def check(self) -> None:
        self.address()
        if not read_key("ANTHROPIC_API_KEY") and not read_key("ANTHROPIC_AUTH_TOKEN"):
            raise ModelError(f"{self.name} needs a key.", hint=self.advice.key)

    @cached_property
    def _messages(self) -> "AsyncMessages":
        import anthropic

        key = read_key("ANTHROPIC_API_KEY")
        return anthropic.AsyncAnthropic(
            api_key=key or None,
            auth_token=None if key else read_key("ANTHROPIC_AUTH_TOKEN"),
            base_url=self.address(),
            http_client=anthropic.DefaultAsyncHttpxClient(**client_options(self.address())),
            timeout=anthropic.Timeout(None, connect=5),  # `patience` limits the rest
            open_telemetry=False,
        ).messages

    def exchange(self, call: Call) -> Generator[str, None, None]:
        import anthropic

        # Errors are not chained, because the SDK's own text may quote the key.
        request = self._request(call)
        try:
            source = _events(self._messages, request, call)
            with closing(listen(source, lambda: self.patience(call))) as events:
                for event in events:
                    if piece := read_event(event, call):
                        yield piece
        except anthropic.APIStatusError as error:
            if error.status_code != 400 or not self._adapt(call, request["output_config"] or {}, str(error)):
                raise explain(self.name, self.advice, error.status_code, error.body) from None
            yield from self.exchange(call)
        except (anthropic.APIError, ValueError):
            raise (broke_off if call.accepted else unreachable)(self.name, self.advice) from None

    def _adapt(self, call: Call, config: dict[str, Any], complaint: str) -> bool:
        """Gives up the part of the request that the service complains of. Returns whether there was one."""
        if "effort" in config and "effort" in complaint:
            self._takes_effort = False
        elif call.schema and "format" in config and _TOO_COMPLEX.search(complaint):
            self._too_complex.append(closed(call.schema))
        else:
            return self.shrink_room(call, complaint)
        return True

    def _request(self, call: Call) -> dict[str, Any]:
        """No temperature and no opening words for the reply: recent models reject both."""
        from anthropic import omit, transform_schema

        config: dict[str, Any] = {"effort": self.effort(call)} if self._takes_effort else {}
        if call.schema and closed(call.schema) in self._too_complex:
            call = replace(call, messages=call.with_schema_in_prompt())
        elif call.schema is not None:
            # Closed first, or Claude may leave out a field that has a default.
            config["format"] = {"type": "json_schema", "schema": transform_schema(closed(call.schema))}
        messages = [message for message in call.messages if message.content.strip()]  # blank ones are errors
        request: dict[str, Any] = {
            "model": self.model,
            "max_tokens": call.max_tokens + call.room,
            "messages": [{"role": m.role, "content": m.content} for m in messages if m.role != "system"],
            "output_config": config or omit,
        }
        if messages and messages[0].role == "system":
            request["system"] = _cached(messages[0].content)
        if len(request["messages"]) > 1:  # the history, which the next turn sends again
            request["messages"][-2]["content"] = _cached(request["messages"][-2]["content"])
        return request


async def _events(
    messages: "AsyncMessages", request: dict[str, Any], call: Call
) -> AsyncIterator[dict[str, Any]]:
    async with await messages.create(stream=True, **request) as events:
        call.accepted = True
        async for event in events:
            yield event.to_dict(warnings=False)


def _cached(text: str) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]


def read_event(event: dict[str, Any], call: Call) -> str:
    """The visible text in one event of a Messages stream; its counts and ending go on the call."""
    delta = event.get("delta") or {}
    if event.get("type") == "message_start":
        call.prompt_tokens = prompt_tokens(event["message"].get("usage") or {})
    elif event.get("type") == "message_delta":
        call.output_tokens = (event.get("usage") or {}).get("output_tokens") or 0
        call.ending = ENDINGS.get(delta.get("stop_reason") or "", "incomplete")
    return str(delta.get("text") or "")


def prompt_tokens(usage: dict[str, Any]) -> int:
    """`input_tokens` leaves out whatever went through the cache."""
    parts = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return sum(usage.get(part) or 0 for part in parts)
