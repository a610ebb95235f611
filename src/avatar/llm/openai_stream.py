"""Reads a chat completions stream: visible text, thinking, log-probabilities, signs of truncation."""

import re
from dataclasses import dataclass, field
from typing import Any

from avatar.llm.remote import Call, Ending

ENDINGS: dict[str, Ending] = {"length": "incomplete", "content_filter": "refusal"}
OLLAMA_CONTEXT = 4096
_OPEN, _CLOSE = "<think>", "</think>"
_AT_LEAST_ONE_TOKEN = re.compile(r"\w+(?:['’]\w+)*|[^\w\s]+")


@dataclass
class Reader:
    call: Call
    thought: bool = False
    first_token: dict[str, float] = field(default_factory=dict)  # candidates, with log-probabilities
    _content: str = ""
    _shown: int = 0

    def read(self, chunk: dict[str, Any]) -> str:
        """The visible text in one chunk; its counts and ending go on the call."""
        if usage := chunk.get("usage"):
            self.call.prompt_tokens = usage.get("prompt_tokens") or 0
            self.call.output_tokens = usage.get("completion_tokens") or 0
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        if delta.get("refusal"):
            self.call.ending = "refusal"
        if reason := choice.get("finish_reason"):
            self.call.ending = self.call.ending or ENDINGS.get(reason, "complete")
        if delta.get("reasoning") or delta.get("reasoning_content"):
            self.thought = True
        if not self.first_token and (tokens := (choice.get("logprobs") or {}).get("content")):
            self.first_token = {top["token"]: top["logprob"] for top in tokens[0].get("top_logprobs") or []}
        return self._visible(delta.get("content") or "")

    def _visible(self, piece: str) -> str:
        """A server that does not set thinking apart leaves it in tags at the head of the text."""
        self._content += piece
        text = self._content.lstrip()
        if text.startswith(_OPEN):
            self.thought = True
            text = text.partition(_CLOSE)[2].lstrip()
        elif _OPEN.startswith(text):
            return ""
        piece, self._shown = text[self._shown :], len(text)
        return piece


def was_truncated(prompt: str, tokens_read: int) -> bool:
    """Ollama drops what does not fit, and only its count of prompt tokens gives that away."""
    fewest = 0.9 * len(_AT_LEAST_ONE_TOKEN.findall(prompt))
    filled_a_context = tokens_read >= OLLAMA_CONTEXT and tokens_read.bit_count() == 1
    # Some gateways report a tiny dummy count, which proves nothing about a prompt that would fit.
    believable = tokens_read >= 256 or (tokens_read > 0 and fewest > 0.7 * OLLAMA_CONTEXT)
    # Others estimate, by words or by characters, so only a count well short of both is a sign.
    estimated = 0.9 * min(len(prompt.split()), len(prompt) / 4)
    return filled_a_context or (believable and tokens_read < min(fewest, estimated))
