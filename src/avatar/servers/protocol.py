"""The shapes of OpenAI's chat completions."""

import time
import uuid
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

Json = dict[str, Any]
Limit = Annotated[int, Field(ge=1)] | None


class ApiError(Exception):
    def __init__(self, status: int, message: str, code: str | None = None, param: str | None = None) -> None:
        super().__init__(message)
        kind = "server_error" if status >= 500 else "invalid_request_error"
        self.status, self.body = (
            status,
            {"error": {"message": message, "type": kind, "param": param, "code": code}},
        )


class TextPart(BaseModel):
    type: Literal["text"]
    text: str


class ClientMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[TextPart] | None = None
    name: str | None = None

    @property
    def is_example(self) -> bool:
        """From a card's example dialogue."""
        return self.name in ("example_user", "example_assistant")

    @property
    def text(self) -> str:
        parts = self.content if isinstance(self.content, list) else []
        return self.content if isinstance(self.content, str) else "\n".join(part.text for part in parts)


class StreamOptions(BaseModel):
    include_usage: bool = False


class ChatRequest(BaseModel):
    """Other fields, such as the samplers', are ignored."""

    model: str
    messages: list[ClientMessage] = Field(min_length=1)
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    max_tokens: Limit = None
    max_completion_tokens: Limit = None
    n: Literal[1] | None = 1

    @property
    def limit(self) -> int | None:
        return self.max_completion_tokens or self.max_tokens


class Ending(BaseModel):
    finish_reason: Literal["stop", "length"]
    prompt_tokens: int
    completion_tokens: int

    @property
    def usage(self) -> Json:
        counts = self.model_dump(exclude={"finish_reason"})
        return counts | {"total_tokens": sum(counts.values())}


class Completion:
    def __init__(self, model: str) -> None:
        self.head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": model}

    def whole(self, text: str, ending: Ending) -> Json:
        message = {"role": "assistant", "content": text}
        choice = {"index": 0, "message": message, "finish_reason": ending.finish_reason, "logprobs": None}
        return {**self.head, "object": "chat.completion", "choices": [choice], "usage": ending.usage}

    def chunk(self, delta: Json, finish_reason: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return {**self.head, "object": "chat.completion.chunk", "choices": [choice]}
