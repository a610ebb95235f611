"""Turn a novel into characters you can talk to."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from avatar import quiet
from avatar.schemas.errors import AvatarError

if TYPE_CHECKING:
    from avatar.api import (
        ask,
        emotion,
        group,
        ingest,
        load,
        load_book,
        recap,
        resume,
        scene,
        scenes,
        series,
        who,
    )
    from avatar.runtime.persona import Persona

__all__ = [
    "AvatarError",
    "Persona",
    "ask",
    "emotion",
    "group",
    "ingest",
    "load",
    "load_book",
    "recap",
    "resume",
    "scene",
    "scenes",
    "series",
    "who",
]

quiet.apply()


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts quickly.
    if name not in __all__:
        raise AttributeError(f"module 'avatar' has no attribute {name!r}")
    return getattr(import_module("avatar.api"), name)
