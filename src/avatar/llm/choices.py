"""The models that can be used on this machine. Looking for them runs nothing and sends no text or key."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from avatar.console import warn
from avatar.llm.keys import is_this_machine
from avatar.llm.local import DEFAULT_MODEL
from avatar.llm.servers import PROGRAMS, Served
from avatar.schemas.errors import ModelError

HERE = "this machine"


@dataclass(frozen=True)
class Choice:
    value: str  # for --llm
    goes_to: str  # who sees the book's text and the user's messages
    about: str


def choices() -> list[Choice]:
    return [Choice("local", HERE, f"The embedded model, {DEFAULT_MODEL}"), *_on_servers(), *_hosted()]


def _on_servers() -> Iterator[Choice]:
    for kind, program in PROGRAMS.items():
        try:
            for model in program.models():
                about = ", ".join([program.title, *_facts(model)])
                yield Choice(f"{kind}:{model.name}", _host(model.cloud or model.url), about)
        except ModelError as error:
            warn(str(error))


def _facts(model: Served) -> Iterator[str]:
    if model.parameters:
        yield f"{model.parameters / 1e9:,.1f}B parameters{' (small)' * model.is_small}"
    if model.cloud:
        yield "a cloud model"
    elif model.most_context:
        yield f"up to {model.most_context:,} tokens"
    else:
        yield f"{model.context:,} tokens" if model.context else "not loaded"


def _hosted() -> Iterator[Choice]:
    anthropic = _host(_setting("ANTHROPIC_BASE_URL") or "https://api.anthropic.com", is_gateway=True)
    if shutil.which("claude"):
        yield Choice("claude-cli", anthropic, "Claude Code is on the PATH")
    if key := next(filter(_setting, ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")), None):
        yield Choice("anthropic:claude-sonnet-5-6", anthropic, f"{key} is set; any other Claude will do too")
    if key := next(filter(_setting, ("OPENAI_BASE_URL", "OPENAI_API_KEY")), None):
        openai = _host(_setting("OPENAI_BASE_URL") or "https://api.openai.com", is_gateway=True)
        yield Choice("openai:MODEL", openai, f"{key} is set; put a model's name for MODEL")


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _host(url: str, *, is_gateway: bool = False) -> str:
    """Only the host, since an address may hold a password. A gateway here may pass text on."""
    try:
        return HERE if is_this_machine(url) and not is_gateway else urlsplit(url).hostname or "unknown"
    except ValueError:
        return "unknown"
