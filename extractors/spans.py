"""Looking things up by their place in the text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import TypeVar

from avatar.schemas.dialogue import Mention
from avatar.schemas.record import Span

Placed = TypeVar("Placed", bound=Span)

_AFTER_PREPOSITION = re.compile(r"\b(?:of|to|for|with|from|by|at|on|upon|about|than|towards?|against|in)\s$")
_BEFORE_VERB = re.compile(
    r",? (?:\w+ly )?(?:\w+ed|was|had|could|would|did|said|came|went|sat|stood|rose|took|put|ran|read|felt|saw"
    r"|heard|shook|made|thought|knew|found|began|gave|threw|drew|sprang|held|lay|spoke|left|who|\w+ing)\b"
)
_AFTER_TAG_VERB = re.compile(r"[\"”’',!?—] ?(?:said|\w+ed) $")


def within(spans: Sequence[Placed], start: int, end: int) -> Sequence[Placed]:
    """Those of these sorted spans that start in a stretch."""
    return spans[bisect_left(spans, start, key=_start) : bisect_left(spans, end, key=_start)]


def around(spans: Sequence[Placed], offset: int) -> Placed | None:
    """The one of these sorted spans that holds an offset."""
    index = bisect_right(spans, offset, key=_start) - 1
    return spans[index] if index >= 0 and offset < spans[index].end else None


def acts(text: str, mention: Mention) -> bool:
    """Whether the narration makes this name the subject of a verb."""
    before = text[max(0, mention.start - 20) : mention.start]
    if mention.in_speech or _AFTER_PREPOSITION.search(before):
        return False
    return bool(_BEFORE_VERB.match(text, mention.end) or _AFTER_TAG_VERB.search(before))


def _start(span: Span) -> int:
    return span.start
