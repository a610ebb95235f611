"""A checkpoint's tokenizer and chat template, read without transformers, which takes seconds to import."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.utils import Namespace
from tokenizers import AddedToken, Tokenizer

from avatar.llm.local.checkpoints import chat_template, read_config
from avatar.llm.thinking import CLOSE, OPEN
from avatar.schemas.errors import ModelError
from avatar.schemas.model import Message
from avatar.templates import render


class ChatTokenizer:
    def __init__(self, folder: Path) -> None:
        config = read_config(folder, "special_tokens_map.json") | read_config(folder, "tokenizer_config.json")
        self._named = {  # such as eos_token
            name: token["content"] if isinstance(token, dict) else token
            for name, token in config.items()
            if name.endswith("_token") and isinstance(token, str | dict)
        }
        try:
            self.backend = _read_tokenizer(folder)
            self.backend.add_tokens([AddedToken(**each) for each in _added_tokens(config)])
            self._template = _compile(chat_template(folder))
        except Exception as error:  # tokenizers raises nothing narrower
            raise ModelError(
                f"{folder} has no tokenizer that Avatar can read ({error}).", hint="Check --llm.", path=folder
            ) from error
        self.backend.no_padding()
        self.backend.no_truncation()
        added = self.backend.get_added_tokens_decoder().items()
        self.markers: dict[int, str] = {number: token.content for number, token in added if token.special}
        self.thinking_tokens: list[int] = [
            number for number, token in added if token.content in (OPEN, CLOSE)
        ]
        self.end_token: int | None = self.backend.token_to_id(self._named.get("eos_token", ""))

    @cached_property
    def vocabulary(self) -> Any:
        """For constrained output."""
        from llguidance import LLTokenizer

        return LLTokenizer(self.backend.to_str(), eos_token=self.end_token)

    def encode(self, text: str) -> list[int]:
        return list(self.backend.encode(text, add_special_tokens=False).ids)

    def as_text(self, content: str) -> str:
        """Break up control tokens, so that a book or a user cannot end a turn."""
        for marker in self.markers.values():
            content = content.replace(marker, f"{marker[0]} {marker[1:]}")
        return content

    def prompt(self, messages: Sequence[Message]) -> str:
        if messages[0].role != "system":  # or the chat template adds a longer one of its own
            messages = [Message("system", render(__file__, "system")), *messages]
        if not self._has_system_role:
            system, first, *rest = messages
            messages = [Message("user", f"{system.content}\n\n{first.content}"), *rest]
        prompt = self._render(messages)
        return f"{prompt}\n{CLOSE}\n\n" if prompt.rstrip().endswith(OPEN) else prompt

    @cached_property
    def _has_system_role(self) -> bool:
        """Some templates refuse a system message, and others leave it out."""
        try:
            return "§" in self._render([Message("system", "§"), Message("user", "Hello")])
        except TemplateError:
            return False

    def _render(self, messages: Sequence[Message]) -> str:
        turns = [{"role": message.role, "content": self.as_text(message.content)} for message in messages]
        options = {"add_generation_prompt": True, "enable_thinking": False, "tools": None, "documents": None}
        return self._template.render(self._named | options, messages=turns)


def _read_tokenizer(folder: Path) -> Any:
    if (folder / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    from transformers import AutoTokenizer  # it converts the older formats

    return AutoTokenizer.from_pretrained(folder).backend_tokenizer


def _added_tokens(config: dict[str, Any]) -> list[dict[str, Any]]:
    """In the order of their ids. Some checkpoints list them only here."""
    listed = config.get("added_tokens_decoder", {})
    return [listed[number] for number in sorted(listed, key=int)]


class _Namespace(Namespace):
    """Python itself would call an attribute such as `__html__`, out of the sandbox's sight."""

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("__") and name != "__class__":
            raise AttributeError(name)
        return super().__getattribute__(name)


def _compile(source: str) -> Template:
    """In a sandbox, since a template is a stranger's code."""

    def refuse(message: str) -> NoReturn:
        raise TemplateError(message)

    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    sandbox.globals.update(namespace=_Namespace, dict=lambda *pairs, **named: dict(*pairs, **named))
    # Today's date is no part of a story, and would outdate the cached prefixes.
    sandbox.globals.update(raise_exception=refuse, strftime_now=lambda _: "unknown")
    # A `generation` block only marks text for training.
    source = re.sub(r"(\{%-?\s*(?:end)?)generation\b", r"\1with", source)
    return sandbox.from_string(source)
