"""Pieces of a book's text that are safe to show at a position."""

import re
from dataclasses import dataclass

from avatar.schemas.record import Span
from avatar.story.view import View
from avatar.text.prose import RUNS_ON, sentence_ends

REACH = 240  # characters of context on each side, at most


@dataclass(frozen=True)
class Excerpt:
    heading: str
    before: str
    quoted: str
    after: str


def headings(view: View) -> dict[int, str]:
    """Of the chapters read so far, or begun."""
    return {each.chapter: each.title for each in view.story.chapters if each.start < view.read_to}


def excerpt(view: View, span: Span) -> Excerpt:
    """A span of a chapter that has been read, among whole sentences of that same chapter."""
    text, chapter = view.story.text, view.story.chapters[: view.last_begun][span.chapter - 1]
    last = min(chapter.end, view.read_to)
    reach = REACH // 2 if RUNS_ON.search(text, span.start, span.end) else REACH
    starts = [chapter.start, *sentence_ends(text, max(chapter.start, span.start - reach), span.start)]
    ends = [*sentence_ends(text, span.end, min(last, span.end + reach)), last]
    start = min((each for each in starts if each >= span.start - reach), default=span.start)
    end = max((each for each in ends if each <= span.end + reach), default=span.end)
    before, after = text[start : span.start].lstrip(), text[span.end : end].rstrip()
    return Excerpt(chapter.title, before, text[span.start : span.end], after)


def without_later_names(view: View, message: str) -> str:
    """For error messages, which are written with the whole cast in hand."""
    for name in sorted(
        view.story.names.unmet(message, view.position, view.begun_text, strangers=False),
        key=len,
        reverse=True,
    ):
        pattern = r"\W+".join(map(re.escape, name.split()))
        message = re.sub(
            pattern if RUNS_ON.search(name) else rf"\b{pattern}\b", "…", message, flags=re.IGNORECASE
        )
    return message
