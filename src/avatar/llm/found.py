"""The `ollama:`, `lmstudio:` and `llamacpp:` back ends: servers that Avatar finds, and gives no key."""

from functools import cached_property
from typing import Any

from avatar.llm.failures import Advice
from avatar.llm.keys import client_options
from avatar.llm.openai_api import OpenAIModel
from avatar.llm.servers import PROGRAMS, Served
from avatar.schemas.errors import ModelError


class FoundModel(OpenAIModel):
    def __init__(self, kind: str, model: str) -> None:
        self._program = program = PROGRAMS[kind]
        super().__init__(model.removesuffix(":latest"), kind, program.addresses()[0])
        more = "raise AVATAR_CONTEXT_TOKENS" if kind == "ollama" else f"give it more in {program.title}"
        self.advice = Advice(
            key="To give a server a key, use --llm openai:MODEL with OPENAI_BASE_URL and OPENAI_API_KEY.",
            model="`avatar models` lists what can be used.",
            connection=f"Check that {program.title} is running, and {program.setting} if you set it.",
            overflow=f"Send a shorter message, or {more}.",
        )

    @cached_property
    def served(self) -> Served:
        if found := self._program.models(self.model):
            return found[0]
        raise ModelError(f"{self.name} was not found.", hint=f"{self.advice.connection} {self.advice.model}")

    def check(self) -> None:
        self._url = f"{self.served.url}/v1"
        super().check()

    def _key(self) -> str:
        return ""

    def _client_options(self) -> dict[str, Any]:
        return client_options(self._url, is_trusted=False)
