"""What the two model API stand-ins share: a queue of replies, sent as server-sent events."""

import json
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass

from standins.instances import parroted
from standins.loopback import Loopback, Response

CHAT_TEXT = "Let us take it one step at a time."


@dataclass
class Reply:
    text: str = ""
    thinking: str = ""
    stop: str | None = None  # the service's own word for the reason; by default a normal end
    prompt_tokens: int | None = None  # by default a quarter of the prompt's characters
    logprobs: dict[str, float] | None = None  # candidates for the first token
    error: dict | None = None  # sent after the text, in place of an ending
    cut: bool = False  # the connection closes after the text
    hangs: bool = False  # nothing follows the text, and the connection stays open
    endless: bool = False  # the text repeats until the client hangs up


def failure(status: int, message: str, **details: str) -> Response:
    """An HTTP error, which the SDKs retry with next to no pause."""
    return Response(status, {"error": {"message": message, **details}}, {"retry-after-ms": "1"})


def event(data: dict, name: str | None = None) -> bytes:
    head = f"event: {name}\n" if name else ""
    return f"{head}data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


class ModelServer(Loopback):
    def __init__(self):
        super().__init__()
        self._queue, self._lock = [], threading.Lock()
        # Requests with these words take no queued reply, and are in `requests` but not in `bodies`.
        self.asides = ["Sort the user's message"]  # whether danger is asked about hangs on the wording

    def queue(self, *replies: str | dict | Reply | Response):
        """Replies for the next requests: text, an object to send as JSON, or something finer."""
        self._queue += replies

    @property
    def bodies(self) -> list[dict]:
        return [request.body for request in self.requests if not self.is_aside(request.body)]

    def is_aside(self, body: dict | None) -> bool:
        return any(
            words in str(each["content"])
            for each in (body or {}).get("messages", [])
            for words in self.asides
        )

    def respond(self, body: dict, schema: dict | None) -> Response:
        with self._lock:
            reply = self._queue.pop(0) if self._queue and not self.is_aside(body) else None
        if self.is_aside(body) and body.get("logprobs"):  # or the client would stop asking for them
            letter = re.search(r"([A-Z])\W+everyday$", body["messages"][-1]["content"], re.MULTILINE)[1]
            reply = Reply(letter, logprobs={letter: 0})
        if reply is None:
            reply = parroted(schema, str(body["messages"][-1]["content"])) if schema else CHAT_TEXT
        if isinstance(reply, Response):
            return reply
        if not isinstance(reply, Reply):
            reply = Reply(reply if isinstance(reply, str) else json.dumps(reply))
        return Response(200, self.events(body, reply), {"Content-Type": "text/event-stream"})

    def events(self, body: dict, reply: Reply) -> Iterator[bytes]:
        raise NotImplementedError

    def pieces(self, reply: Reply) -> Iterator[str]:
        yield from re.findall(r"\s*\S+", reply.text)
        while reply.endless and not self.closing.wait(0.01):
            yield f" {reply.text}"
