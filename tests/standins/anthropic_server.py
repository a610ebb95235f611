"""Anthropic's Messages API on loopback, which rejects what the real one is documented to reject."""

import json
import re

from standins.loopback import SILENCE
from standins.replies import ModelServer, event, failure

CACHED_TOKENS = 100
_UNSUPPORTED = re.compile(r'"(maxLength|minLength|maxItems|minimum|maximum)":|"minItems": (?![01]\b)')


class AnthropicServer(ModelServer):
    def answer(self, request):
        body = request.body
        schema = body.get("output_config", {}).get("format", {}).get("schema")
        if fault := _fault(body, json.dumps(schema)):
            return failure(400, fault, type="invalid_request_error")
        return self.respond(body, schema)

    def events(self, body, reply):
        read = reply.prompt_tokens or len(json.dumps(body["messages"])) // 4
        usage = {"input_tokens": read, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": 1}
        yield _event("message_start", message={"role": "assistant", "content": [], "usage": usage})
        if reply.thinking:
            yield _event("content_block_delta", delta={"type": "thinking_delta", "thinking": reply.thinking})
        pieces = 0
        for piece in self.pieces(reply):
            pieces += 1
            yield _event("content_block_delta", delta={"type": "text_delta", "text": piece})
        if reply.hangs:
            yield SILENCE
        elif reply.error:
            yield _event("error", error=reply.error)
        elif not reply.cut:
            ending = {"stop_reason": reply.stop or "end_turn"}
            yield _event("message_delta", delta=ending, usage={"output_tokens": pieces})
            yield _event("message_stop")


def _event(name, **fields):
    return event({"type": name, **fields}, name)


def _text(message):
    content = message["content"]
    return content if isinstance(content, str) else content[0]["text"]


def _fault(body, schema):
    if body.keys() & {"temperature", "top_p", "top_k"}:
        return "sampling settings are not supported"
    if any(message["role"] == "system" or not _text(message).strip() for message in body["messages"]):
        return "messages must be non-empty turns of the user or the assistant"
    if _UNSUPPORTED.search(schema):
        return "the schema has an unsupported bound"
    if schema.count('"type": "object"') != schema.count('"additionalProperties": false'):
        return "objects need additionalProperties: false"
    return None
