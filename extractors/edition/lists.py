"""Tell numbered chapters from other numbered things: contents, notes, sections of a preface."""

from itertools import pairwise
from statistics import median_low

from avatar.extractors.edition.ending import LARGEST_BACK_MATTER
from avatar.extractors.edition.front import is_near_front
from avatar.extractors.edition.headings import CHAPTER
from avatar.extractors.edition.layout import SHORTEST_STORY, Layout
from avatar.extractors.edition.matter import BACK, FRAME, FRONT, NOTES, THE_END, is_named


def split_runs(layout: Layout, chain: list[int]) -> list[list[int]]:
    """Cut a chain wherever its numbers start again."""
    runs: list[list[int]] = []
    for index in chain:
        if not runs or layout.number(index) == 1:
            runs.append([])
        runs[-1].append(index)
    return runs


def without_rows(layout: Layout, members: list[int]) -> list[int]:
    """Drop each row of headings with no text between them, if its first number comes straight back."""
    rows = [members[:1]]
    for above, index in pairwise(members):
        if layout.prose(above, index) or layout.number(index) <= layout.number(above):
            rows.append([])
        rows[-1].append(index)
    lists = [row for row, below in pairwise(rows) if layout.number(row[0]) == layout.number(below[0])]
    return sorted(set(members).difference(*(row for row in lists if len(row) > 1)))


def without_lists(layout: Layout, chain: list[int], contents: range) -> list[int]:
    """Drop the runs that head next to nothing, and those that lie outside the story."""
    runs = split_runs(layout, chain)
    if len(runs) > 1 and _is_front_matter(layout, runs[0], runs[1][0], contents):
        runs = runs[1:]
    prose = dict(zip(chain, layout.prose_under(chain), strict=True))
    sizes = [median_low(prose[index] for index in run) for run in runs]
    typical = max((size for size, run in zip(sizes, runs, strict=True) if len(run) > 1), default=0)
    least = min(SHORTEST_STORY, (typical or max(sizes, default=0)) / 5)
    runs = [run for size, run in zip(sizes, runs, strict=True) if size >= least]
    if len(runs) > 1 and _is_back_matter(layout, runs[-2][-1], runs[-1][0]):
        runs = runs[:-1]
    return [index for run in runs for index in run]


def _is_front_matter(layout: Layout, run: list[int], following: int, contents: range) -> bool:
    """Whether the first run is a scrap of the contents, or the sections of a preface."""
    start, first = run[0], layout.headings[run[0]]
    if len(run) < 3 and (run[-1] in contents or (first.number != 1 and first.label != CHAPTER)):
        return True
    if first.label or start == 0 or not is_near_front(layout, following):
        return False
    return is_named(layout, start - 1, FRONT) and layout.gaps[start - 1] > layout.gaps[start]


def _is_back_matter(layout: Layout, last_chapter: int, start: int) -> bool:
    """Whether the last run lies below the story's end: notes by chapter, or a taste of another book."""
    if layout.prose(start, len(layout)) > LARGEST_BACK_MATTER * layout.total:
        return False
    between = range(last_chapter + 2, start)
    has_ended = any(is_named(layout, index, THE_END, NOTES, BACK) for index in between)
    return has_ended and not any(layout.is_part(index) or is_named(layout, index, FRAME) for index in between)
