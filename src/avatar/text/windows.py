"""Cuts chapters into the 80-word windows that chunks, the index and search are all made of."""

import re
from collections.abc import Sequence

from avatar.schemas.book import Chapter
from avatar.schemas.record import Span
from avatar.text.prose import SIZED_WORD

WINDOW_WORDS = 80
CHUNK_WINDOWS = 5

_WINDOW = re.compile(rf"(?:{SIZED_WORD.pattern})(?:\s*(?:{SIZED_WORD.pattern})){{0,{WINDOW_WORDS - 1}}}")


def windows(text: str, chapters: Sequence[Chapter]) -> list[Span]:
    return [
        Span(chapter=chapter.chapter, start=found.start(), end=found.end())
        for chapter in chapters
        for found in _WINDOW.finditer(text, chapter.start, chapter.end)
    ]
