"""Reads a chat completions stream: visible text, thinking, log-probabilities, signs of truncation."""

import re
from dataclasses import dataclass, field
from typing import Any

from avatar.llm.remote import Call, Ending
from avatar.llm.thinking import Thinking

ENDINGS: dict[str, Ending] = {
    "length": "incomplete",
    "model_length": "incomplete",
    "content_filter": "refusal",
}
OLLAMA_CONTEXT = 4096
_AT_LEAST_ONE_TOKEN = re.compile(r"\w+(?:['’]\w+)*|[^\w\s]+")


@dataclass
class Reader:
    call: Call
    thinking: Thinking
    thought: bool = False
    first_token: dict[str, float] = field(default_factory=dict)  # candidates, with log-probabilities

    def read(self, chunk: dict[str, Any]) -> str:
        """The visible text in one chunk; its counts and ending go on the call."""
        if usage := chunk.get("usage"):
            self.call.prompt_tokens = usage.get("prompt_tokens") or 0
            self.call.output_tokens = usage.get("completion_tokens") or 0
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        if delta.get("refusal"):
            self.call.ending = "refusal"
        if (reason := choice.get("finish_reason")) and reason != "error":
            self.call.ending = self.call.ending or ENDINGS.get(reason, "complete")
        parts = _parts(delta.get("content"))
        if (
            delta.get("reasoning")
            or delta.get("reasoning_content")
            or any(part.get("thinking") for part in parts)
        ):
            self.thought = True
        if not self.first_token and (tokens := (choice.get("logprobs") or {}).get("content")):
            self.first_token = {top["token"]: top["logprob"] for top in tokens[0].get("top_logprobs") or []}
        if chunk.get("system_fingerprint") == "fp_ollama" or self.thought:  # it sets reasoning apart
            self.thinking.may_be_unopened &= self.thinking.was_seen
        piece = self.thinking.visible("".join(part.get("text") or "" for part in parts))
        self.thought |= self.thinking.was_seen
        return piece


def _parts(content: str | list[dict[str, Any]] | None) -> list[dict[str, Any]]:
    """Mistral sends a list, of text and of thinking."""
    return content if isinstance(content, list) else [{"text": content}]


def was_truncated(prompt: str, tokens_read: int) -> bool:
    """Ollama drops what does not fit, and only its count of prompt tokens gives that away."""
    pieces = len(_AT_LEAST_ONE_TOKEN.findall(prompt))
    fewest = 0.9 * pieces
    # A prompt may happen to have as many tokens as a context holds, but not fewer than it has words.
    filled_a_context = OLLAMA_CONTEXT <= tokens_read < pieces and tokens_read.bit_count() == 1
    # Some gateways report a tiny dummy count, which proves nothing about a prompt that would fit.
    believable = tokens_read >= 256 or (tokens_read > 0 and fewest > 0.7 * OLLAMA_CONTEXT)
    # Others estimate, by words or by characters, so only a count well short of both is a sign.
    estimated = 0.9 * min(len(prompt.split()), len(prompt) / 4)
    return filled_a_context or (believable and tokens_read < min(fewest, estimated))
