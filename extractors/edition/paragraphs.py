"""Lines to paragraphs, whichever way the file marks them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from avatar.extractors.edition.headings import is_title, part_from_chapter
from avatar.extractors.edition.source import MAX_LINES, too_large

CLOSERS = tuple(".!?:\"”’'»)]_—-…«“。！？」』")
OPENERS = "\"“‘'`«„_([ "
LONE_HEADING = re.compile(r"(?:(?:CHAPTER|Chapter) [\w-]+(?:[.:]? [^a-z]+)?|[IVXL]{1,8}|\d{1,3})\.?$")
LONGEST_HEADING_LINE = 50
WIDEST_WRAP = 200


class Paragraph(NamedTuple):
    text: str
    gap: int  # blank lines above it


class _Line(NamedTuple):
    text: str
    gap: int
    indent: int

    @property
    def width(self) -> int:
        return self.indent + len(self.text)


def split_paragraphs(text: str, heading: re.Pattern[str] | None = None) -> list[Paragraph]:
    """A line that matches `heading` is parted from prose that follows with no blank line."""
    if text.count("\n") > MAX_LINES:
        raise too_large(f"The text has more than {MAX_LINES:,} lines")
    lines = list(_lines(text))
    if _is_double_spaced(lines):
        lines = [line._replace(gap=line.gap // 2) for line in lines]
    width = _wrap_width(lines)
    if _has_one_paragraph_a_line(lines):
        lines = [line._replace(gap=line.gap + 1) for line in lines]
    elif _lacks_blank_lines(lines, width):
        lines = _mark_paragraphs(lines, width)
    groups = [piece for group in _groups(lines) for piece in _free_headings(group, heading or LONE_HEADING)]
    return [
        Paragraph(piece, max(group[0].gap, 1))
        for group in groups
        for piece in part_from_chapter(_unwrap(group, width))
    ]


def without(paragraphs: list[Paragraph], unwanted: set[int]) -> list[Paragraph]:
    """Remove paragraphs. The next one inherits the widest gap, so that a heading still stands out."""
    kept, gap = [], 0
    for index, paragraph in enumerate(paragraphs):
        gap = max(gap, paragraph.gap)
        if index not in unwanted:
            kept.append(Paragraph(paragraph.text, gap))
            gap = 0
    return kept


def _lines(text: str) -> Iterator[_Line]:
    gap = 0
    for raw in text.expandtabs(4).split("\n"):
        if words := raw.split():
            yield _Line(" ".join(words), gap, len(raw) - len(raw.lstrip()))
            gap = 0
        else:
            gap += 1


def _joints(lines: list[_Line], gap: int = 0) -> list[tuple[_Line, _Line]]:
    return [(above, below) for above, below in pairwise(lines) if below.gap == gap]


def _runs_on(above: _Line, below: _Line) -> bool:
    """Whether a sentence plainly continues from one line to the next."""
    return below.text[0].islower() and not above.text.endswith(CLOSERS)


def _wrap_width(lines: list[_Line]) -> int:
    widths = sorted(above.width for above, below in _joints(lines) if below.text[0].islower())
    return min(widths[len(widths) * 3 // 4], WIDEST_WRAP) if widths else WIDEST_WRAP


def _is_double_spaced(lines: list[_Line]) -> bool:
    spaced = _joints(lines, gap=1)
    running = sum(_runs_on(above, below) and below.width <= WIDEST_WRAP for above, below in spaced)
    return len(_joints(lines)) < len(spaced) / 10 and running > max(2, len(spaced) / 4)


def _has_one_paragraph_a_line(lines: list[_Line]) -> bool:
    joints = _joints(lines)
    closed = sum(above.text.endswith(CLOSERS) or bool(LONE_HEADING.match(above.text)) for above, _ in joints)
    running = sum(_runs_on(*joint) for joint in joints)
    return len(joints) > len(lines) / 3 and closed >= len(joints) / 2 and running <= len(joints) / 10


def _lacks_blank_lines(lines: list[_Line], width: int) -> bool:
    """Whether more paragraphs end with an indent or a short line than with a blank line."""
    joints = _joints(lines)
    unmarked = sum(
        above.text.endswith(CLOSERS) and (below.indent > above.indent or _stops_short(above, below, width))
        for above, below in joints
    )
    is_wrapped = sum(_runs_on(*joint) for joint in joints) > len(joints) / 10
    return is_wrapped and unmarked > len(lines) - len(joints)


def _mark_paragraphs(lines: list[_Line], width: int) -> list[_Line]:
    indents = sorted(below.indent for above, below in _joints(lines) if _runs_on(above, below))
    margin = indents[len(indents) // 2]
    marked = lines[:1]
    for above, below in pairwise(lines):
        indented = below.indent > margin and (above.indent <= margin or not _runs_on(above, below))
        heading = above.text.endswith(CLOSERS) and LONE_HEADING.match(below.text)
        starts = below.gap or indented or heading or _stops_short(above, below, width)
        marked.append(below._replace(gap=below.gap + 1) if starts else below)
    return marked


def _stops_short(above: _Line, below: _Line, width: int) -> bool:
    """Whether a line was broken on purpose: the next word would have fitted with room to spare."""
    word = below.text.partition(" ")[0]
    return above.width + len(word) < 0.8 * width and not word.lstrip(OPENERS)[:1].islower()


def _groups(lines: list[_Line]) -> list[list[_Line]]:
    groups: list[list[_Line]] = []
    for line in lines:
        if line.gap or not groups:
            groups.append([])
        groups[-1].append(line)
    return groups


def _free_headings(group: list[_Line], heading: re.Pattern[str]) -> list[list[_Line]]:
    """Part a heading from prose that touches it, above or below."""
    if len(group) < 2:
        return [group]
    first, second, last = group[0].text, group[1].text, group[-1].text
    if len(first) < LONGEST_HEADING_LINE and heading.match(first) and not heading.match(second):
        cut = 2 if len(group) > 2 and second.isupper() else 1  # a title may follow in capitals
        if _is_sentences(group[cut:]):
            return [group[:cut], group[cut:]]
    if " " in last and heading.match(last) and is_title(last) and _is_sentences(group[:-1]):
        return [group[:-1], group[-1:]]
    return [group]


def _is_sentences(lines: list[_Line]) -> bool:
    text = " ".join(line.text for line in lines)
    words = text.split()
    return text.endswith(CLOSERS) and not is_title(text) and sum(map(str.islower, words)) >= len(words) / 2


def _unwrap(group: list[_Line], width: int) -> str:
    joints = list(pairwise(group))
    if sum(_stops_short(above, below, width) for above, below in joints) > len(joints) / 2:
        return "\n".join(line.text for line in group)  # verse, a list or an address
    return group[0].text + "".join(_glue(above.text, below.text) + below.text for above, below in joints)


def _glue(above: str, below: str) -> str:
    """Nothing after a hyphen or dash that touches its word, and otherwise a space."""
    stem = above.rstrip("-—")
    return "" if stem != above and stem[-1:].isalpha() and below[0].isalpha() else " "
