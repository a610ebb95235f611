"""An OpenAI-compatible server on loopback.

    with OpenAIServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        server.queue("A chat reply.", {"field": "JSON"}, failure(429, "Slow down"))

With nothing queued, it answers a schema with a valid instance and a chat with `CHAT_TEXT`,
and gives no token probabilities.
"""

from standins.loopback import SILENCE, Response
from standins.replies import ModelServer, event, failure


class OpenAIServer(ModelServer):
    def __init__(self):
        super().__init__()
        self.pages = {}  # what it tells of itself, by path
        self.probes = []  # the requests for those, which are kept apart from calls to the model

    def receive(self, request):
        if "messages" in (request.body or {}):
            return super().receive(request)
        self.probes.append(request)
        page = self.pages.get(request.path.partition("?")[0])
        return failure(404, "page not found") if page is None else Response(200, page)

    @property
    def base_url(self) -> str:
        return f"{self.url}/v1"

    @property
    def prompts(self) -> list[str]:
        return [_prompt(body) for body in self.bodies]

    def answer(self, request):
        if not request.path.endswith("/v1/chat/completions"):
            return failure(404, "page not found")
        schema = request.body.get("response_format", {}).get("json_schema", {}).get("schema")
        return self.respond(request.body, schema)

    def events(self, body, reply):
        yield event({"choices": []})
        if reply.thinking:
            yield _chunk({"reasoning": reply.thinking})
        candidates = reply.logprobs if body.get("logprobs") else None
        pieces = 0
        for pieces, piece in enumerate(self.pieces(reply), 1):
            yield _chunk({"content": piece}, logprobs=_listed(candidates) if pieces == 1 else None)
        if reply.hangs:
            yield SILENCE
        elif reply.error:
            yield event({"error": reply.error})
        elif not reply.cut:
            yield _chunk({}, finish_reason=reply.stop or "stop")
            read = reply.prompt_tokens or len(_prompt(body)) // 4
            yield event({"choices": [], "usage": {"prompt_tokens": read, "completion_tokens": pieces}})
            yield b"data: [DONE]\n\n"


def _prompt(body):
    return "\n".join(_text(message["content"]) for message in body["messages"])


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def _chunk(delta, **more):
    return event({"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, **more}]})


def _listed(candidates):
    top = [{"token": token, "logprob": logprob} for token, logprob in (candidates or {}).items()]
    return {"content": [{**top[0], "top_logprobs": top}]} if top else None
