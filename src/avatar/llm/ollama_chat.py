"""Puts a chat completions request to Ollama's own route, since only that can set the context."""

import json
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

from avatar.llm.remote import Call

if TYPE_CHECKING:
    from openai import AsyncOpenAI


async def ollama_answer(
    client: "AsyncOpenAI", url: str, context: int, request: dict[str, Any], call: Call
) -> AsyncIterator[dict[str, Any]]:
    """Chunks as a chat completions stream has them. The SDK's client gives its retries and errors."""
    import httpx2
    import openai

    body = _translated(request, context)
    answer = await client.post(f"{url}/api/chat", body=body, cast_to=httpx2.Response, stream=True)
    call.accepted = True
    try:
        async for line in answer.aiter_lines():
            if "error" in (part := json.loads(line)):
                raise openai.APIError(str(part["error"]), answer.request, body=part)
            yield _chunk(part)
    except httpx2.HTTPError:
        raise openai.APIConnectionError(request=answer.request) from None
    finally:
        await answer.aclose()


def _translated(request: dict[str, Any], context: int) -> dict[str, Any]:
    options = {"num_ctx": context, "num_predict": request["max_tokens"]}
    return {
        **{key: request[key] for key in ("model", "messages", "logprobs", "top_logprobs") if key in request},
        "options": options | {"temperature": request.get("temperature", 0)},
        "format": request.get("response_format", {}).get("json_schema", {}).get("schema", ""),
        "think": False if "reasoning_effort" in request else None,
        "truncate": False,  # so that a prompt which does not fit is an error
        "shift": False,
    }


def _chunk(part: dict[str, Any]) -> dict[str, Any]:
    message = part.get("message") or {}
    choice = {
        "delta": {"content": message.get("content"), "reasoning": message.get("thinking")},
        "logprobs": {"content": part.get("logprobs")},
        "finish_reason": part.get("done_reason"),
    }
    usage = {"prompt_tokens": part.get("prompt_eval_count"), "completion_tokens": part.get("eval_count")}
    return {"choices": [choice], "usage": usage, "system_fingerprint": "fp_ollama"}
