"""Picks the judge, which may be at another server than the model that plays the character."""

from avatar.llm.base import Backend
from avatar.llm.keys import checked_url
from avatar.llm.openai_api import OpenAIModel
from avatar.llm.select import select_model
from avatar.schemas.errors import AvatarError


class _Elsewhere(OpenAIModel):
    def _key(self) -> str:
        return ""  # the one that is set is the other server's


def select_judge(name: str | None, url: str | None) -> Backend | None:
    if not url:
        return select_model(name) if name else None
    kind, _, model = (name or "").partition(":")
    if kind != "openai" or not model:
        raise AvatarError(
            "--judge-url is the address of an OpenAI-compatible server. Add --judge openai:MODEL."
        )
    return _Elsewhere(model, url=checked_url("--judge-url", url))
