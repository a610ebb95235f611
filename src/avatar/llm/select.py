"""Picks the back end that `--llm`, `AVATAR_LLM` or the saved choice names."""

import os
from pathlib import Path

from avatar.files import replace_file
from avatar.llm.base import Backend
from avatar.schemas.errors import ModelError
from avatar.settings import environment

CHOICES = (
    "local[:MODEL], ollama:MODEL, lmstudio:MODEL, llamacpp:MODEL, claude-cli[:MODEL], anthropic:MODEL, "
    "openai:MODEL or none"
)


def _choice_file() -> Path:
    """Not in the workspace, where someone else's copy could choose who sees the user's messages."""
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "avatar" / "model"


def default_name(otherwise: str = "local") -> str:
    path = _choice_file()
    saved = path.read_text("utf-8-sig", "replace").strip() if path.is_file() else ""
    return environment().llm or saved or otherwise


def save_choice(name: str) -> Backend | None:
    """One that could not answer is refused."""
    if not (name := name.strip()) or name.endswith(":MODEL") or not name.isprintable():
        raise ModelError(
            f"{name!r} names no model.", hint="Give one that `avatar models` lists, with its own name."
        )
    if model := select_model(name):
        model.check()
    replace_file(_choice_file(), f"{name}\n")
    return model


def select_model(name: str | None = None) -> Backend | None:
    """The named back end, not yet loaded; None for `none`."""
    name = (name or default_name()).strip()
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
        case ("ollama" | "lmstudio" | "llamacpp" as kind, _, model) if model:
            from avatar.llm.found import FoundModel

            return FoundModel(kind, model)
    raise ModelError(
        f"{name!r} names no model.", hint=f"Give --llm, or `avatar models use`, one of: {CHOICES}."
    )
