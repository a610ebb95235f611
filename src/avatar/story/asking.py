"""Lets an interface ask its reader for a place that is not saved, wherever one is needed."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from avatar.story.marks import Mark
    from avatar.story.position import Bookmark

ask_for_place: ContextVar[Callable[["Bookmark"], "Mark"] | None] = ContextVar("ask_for_place", default=None)
