"""Joins the lines of Korean, Japanese and Chinese, which are wrapped at any letter and have no capitals."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from math import log
from typing import NamedTuple
from unicodedata import east_asian_width

from avatar.extractors.edition.headings import parse_heading
from avatar.extractors.edition.source import MAX_LINES

WIDEST_WRAP = 200  # columns
RAGGED = 0.85  # of the width: a line so long is full
LEAST_WRAPPED = 0.2  # of the lines
SAMPLE = 400_000  # characters from which Korean spacing is learned
SPACE_ODDS = -2.5  # log-odds over all contexts, above which a break stood for a space
AT_SPACES = 0.8  # of the breaks: with so many between words, all are

ENDS = tuple('.!?…。！？”’"」』）)—―─:：；')
OPENS, CLOSES = "“「『", "”」』"
_CONTEXTS = ((1, 0), (0, 1), (1, 1), (2, 0), (0, 2), (2, 1), (1, 2), (2, 2))  # letters before and after


class _Line(NamedTuple):
    text: str
    gap: int  # blank lines above it
    is_indented: bool
    has_space_after: bool
    width: int


def unwrapped(text: str, language: str) -> str:
    """Each paragraph on one line, with a blank line above it."""
    if text.count("\n") > MAX_LINES:  # it is refused in the next step
        return text
    lines, gap = [], 0
    for raw in text.split("\n"):
        if words := raw.strip():
            width = sum(1 + (east_asian_width(each) in "WFA") for each in raw[:WIDEST_WRAP].rstrip())
            lines.append(_Line(words, gap, raw[0].isspace(), raw[-1] == " ", width))
        gap = 0 if words else gap + 1
    paragraphs = _paragraphs(lines)
    glue = _korean_glue(paragraphs) if language == "ko" else _glue
    is_tight = 3 * sum(not each[0].gap for each in paragraphs) > len(paragraphs)
    return "".join(
        "\n" * (1 + max(1, each[0].gap + is_tight))
        + each[0].text
        + "".join(glue(above, below) + below.text for above, below in pairwise(each))
        for each in paragraphs
    )


def _paragraphs(lines: list[_Line]) -> list[list[_Line]]:
    broken = [(above, below) for above, below in pairwise(lines) if not above.text.endswith(ENDS)]
    width = sorted(above.width for above, _ in broken)[len(broken) * 2 // 3] if broken else 0
    broken = [(above, below) for above, below in broken if RAGGED * width <= above.width <= width / RAGGED]
    longer = sum(line.width > width / RAGGED for line in lines)
    if not 20 < width < WIDEST_WRAP or len(broken) < max(2, LEAST_WRAPPED * len(lines), 3 * longer):
        return [[line] for line in lines]
    spacing = Counter(below.gap for _, below in broken).most_common(1)[0][0]  # 1 if double-spaced
    margin = Counter(below.is_indented for _, below in broken).most_common(1)[0][0]
    if margin:
        lines = [line._replace(is_indented=False) for line in lines]
    lines = [line._replace(gap=line.gap // (spacing + 1)) for line in lines]
    short = [below for above, below in pairwise(lines) if above.width < RAGGED * width]
    is_marked = 2 * sum(bool(below.gap or below.is_indented) for below in short) > len(short)
    has_indents = 4 * sum(below.is_indented for below in short) > len(short)
    paragraphs, depth = [lines[:1]], 0
    for above, below in pairwise(lines):
        depth = max(0, depth + sum(map(above.text.count, OPENS)) - sum(map(above.text.count, CLOSES)))
        is_full = above.width >= RAGGED * width
        if below.gap or (has_indents and below.is_indented and above.text.endswith(ENDS)):
            goes_on = is_full and not above.text.endswith(ENDS) and below.gap < 2 and not is_marked
        elif not above.text.endswith(ENDS):
            goes_on = is_full or (depth > 0 and below.text[0] not in OPENS)
        elif below.text[0] in f'{OPENS}"' and above.text[-1] not in ":：":
            goes_on = is_full and is_marked and below.text[0] not in "「『"
        else:
            is_flush = above.width >= width - 2 and above.text[-1] not in f'{CLOSES}"'
            goes_on = is_full and (depth > 0 or is_marked or is_flush)
        if goes_on and not (above.text.endswith(ENDS) and _is_heading(below, width)):
            paragraphs[-1].append(below)
        else:
            paragraphs.append([below])
            depth = 0
    return [piece for each in paragraphs for piece in _without_heading(each)]


def _is_heading(line: _Line, width: int) -> bool:
    heading = parse_heading(line.text)
    return bool(heading and (heading.label or line.width < RAGGED * width or re.match(r"\d+\. ", line.text)))


def _without_heading(lines: list[_Line]) -> list[list[_Line]]:
    """A long heading fills its line, and yet ends there."""
    heading = parse_heading(lines[0].text) if len(lines) > 1 else None
    is_heading = heading and (heading.label or re.match(r"\d+\. ", lines[0].text))
    return [lines[:1], lines[1:]] if is_heading else [lines]


def _glue(above: _Line, below: _Line) -> str:
    return " " * all(each.isascii() and each.isalnum() for each in (above.text[-1], below.text[0]))


def _korean_glue(paragraphs: list[list[_Line]]) -> Callable[[_Line, _Line], str]:
    """A break may or may not stand for a space. The insides of the book's own lines show which is likely."""
    breaks = [pair for each in paragraphs for pair in pairwise(each)]
    kept = sum(above.has_space_after or below.is_indented for above, below in breaks)
    if 0.15 * len(breaks) <= kept <= AT_SPACES * len(breaks):  # the file kept its spaces
        return lambda above, below: " " * (above.has_space_after or below.is_indented)
    seen: Counter[tuple[str, str, bool]] = Counter()
    for line in "\n".join(line.text for each in paragraphs for line in each)[:SAMPLE].split("\n"):
        for at in (at for at in range(1, len(line)) if line[at - 1] != " "):
            is_space = line[at] == " "
            before, after = line[max(0, at - 2) : at], line[at + is_space : at + is_space + 2]
            seen.update((*context, is_space) for context in _contexts(before, after))

    def is_spaced(above: _Line, below: _Line) -> bool:
        contexts = _contexts(above.text[-2:], below.text[:2])
        odds = sum(log((seen[*each, True] + 0.1) / (seen[*each, False] + 0.1)) for each in contexts)
        return odds > SPACE_ODDS

    if sum(is_spaced(*pair) for pair in breaks) >= AT_SPACES * len(breaks):
        return lambda *_: " "
    return lambda above, below: " " * is_spaced(above, below)


def _contexts(before: str, after: str) -> list[tuple[str, str]]:
    return [(before[len(before) - left :], after[:right]) for left, right in _CONTEXTS]
