"""Picks the back end that `--llm` or `AVATAR_LLM` names."""

import os

from avatar.llm.base import Backend
from avatar.schemas.errors import ModelError

CHOICES = "local[:MODEL], claude-cli[:MODEL], anthropic:MODEL, openai:MODEL or none"


def select_model(name: str | None = None) -> Backend | None:
    """The named back end, not yet loaded; None for `none`."""
    name = (name or os.environ.get("AVATAR_LLM") or "local").strip()
    match name.partition(":"):
        case ("none", "", ""):
            return None
        case ("local", _, model):
            from avatar.llm.local.backend import LocalModel

            return LocalModel(model or None)
        case ("claude-cli", _, model):
            from avatar.llm.claude_cli import ClaudeCli

            return ClaudeCli(model or None)
        case ("anthropic", _, model) if model:
            from avatar.llm.anthropic_api import AnthropicModel

            return AnthropicModel(model)
        case ("openai", _, model) if model:
            from avatar.llm.openai_api import OpenAIModel

            return OpenAIModel(model)
    raise ModelError(f"{name!r} names no model. Give --llm one of: {CHOICES}.")
