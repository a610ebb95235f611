"""Cuts a chapter into as few pieces as fit a prompt, and marks the speeches that are in doubt."""

import itertools
import re
from bisect import bisect_left
from collections.abc import Sequence
from math import ceil

from avatar.extractors.spans import within
from avatar.schemas.dialogue import Line
from avatar.schemas.record import Span
from avatar.text.prose import sentence_ends, straight_quotes

SURE = 0.95  # for a line with a name in its tag, which the model is then not asked about
SLACK = 0.2  # of a piece's length, by which a cut may move to find a break


def cut(text: str, chapter: Span, scenes: Sequence[Span], longest: int) -> list[Span]:
    """Where a scene starts if one is near, else a paragraph or a sentence. `longest` is in characters."""
    breaks = [
        [scene.start for scene in within(scenes, chapter.start, chapter.end)],
        [found.end() for found in re.compile(r"\n\n").finditer(text, chapter.start, chapter.end)],
        sentence_ends(text, chapter.start, chapter.end),
    ]
    pieces, start = [], chapter.start
    while (left := chapter.end - start) > longest:
        even = left // ceil(left / longest)
        lowest, highest = start + int(even * (1 - SLACK)) + 1, start + min(longest, int(even * (1 + SLACK)))
        near = (kind[bisect_left(kind, lowest) : bisect_left(kind, highest)] for kind in breaks)
        end = min(next(filter(None, near), [start + even]), key=lambda at: abs(at - start - even))
        pieces.append(Span(chapter=chapter.chapter, start=start, end=end))
        start = end
    return [*pieces, Span(chapter=chapter.chapter, start=start, end=chapter.end)]


def doubtful_speeches(text: str, piece: Span, lines: Sequence[Line]) -> list[Span]:
    """The lines of one turn within one paragraph are one speech."""
    speeches: list[Span] = []
    turn = None
    for line in within(lines, piece.start, piece.end):
        if line.method == "corrected" or (line.method == "named tag" and line.confidence >= SURE):
            continue
        goes_on = line.turn == turn and "\n\n" not in text[speeches[-1].end : line.start]
        start, turn = speeches.pop().start if goes_on else line.start, line.turn
        speeches.append(Span(chapter=piece.chapter, start=start, end=line.end))
    return speeches


def marked(text: str, piece: Span, speeches: Sequence[Span]) -> str:
    """The piece as the model reads it. Only we may write a mark."""
    edges = [piece.start, *(each.start for each in speeches), piece.end]
    parts = [text[a:b].replace("{", "(").replace("}", ")") for a, b in itertools.pairwise(edges)]
    shown = parts[0] + "".join(f"{{{number}}}{part}" for number, part in enumerate(parts[1:], 1))
    return straight_quotes(shown).replace("\n\n", "\n").strip()
