"""Add to a chain of chapter numbers the headings that do not quite fit it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise

from avatar.extractors.edition.headings import CHAPTER
from avatar.extractors.edition.layout import Layout
from avatar.extractors.edition.matter import FRAME, is_named


def add_missed_headings(
    layout: Layout, chain: list[int], other_chains: list[list[int]], contents: range
) -> list[int]:
    """`other_chains` are the chains of the other families of headings."""
    chain = sorted({*chain, *_in_other_styles(layout, chain, contents)})
    chain = sorted({*chain, *_misnumbered(layout, chain)})
    return _series_before(layout, chain, other_chains) + chain + _epilogue_chapters(layout, chain[-1])


def _in_other_styles(layout: Layout, chain: list[int], contents: range) -> list[int]:
    """The headings that the numbers call for, but that are printed differently."""
    places = defaultdict(list)
    for index, heading in layout.headings.items():
        if not heading.is_part and index not in contents and layout.prose(index, index + 6):
            places[heading.number].append(index)
    found = []
    for above, below in pairwise([-1, *chain, len(layout)]):
        model = above if above >= 0 else below
        number = layout.headings[above].number + 1 if above >= 0 else 1
        stop = layout.headings[below].number if below < len(layout) else None
        while number != stop:
            options = [i for i in _between(places[number], above, below) if _is_peer(layout, i, model)]
            if not options:
                break
            choice = _likest(layout, options[::-1] if above < 0 else options, model)
            sections = _between(places[number - 1], above, choice)
            if any(layout.headings[index].family == layout.headings[choice].family for index in sections):
                break  # it follows on from a section of the chapter, not from the chapter
            found.append(choice)
            above, number = choice, number + 1
    return found


def _likest(layout: Layout, options: list[int], model: int) -> int:
    """The first with the widest gap that has a title if the model has one."""
    is_titled = bool(layout.headings[model].title)
    return max(options, key=lambda i: (layout.gaps[i], bool(layout.headings[i].title) == is_titled))


def _misnumbered(layout: Layout, chain: list[int]) -> list[int]:
    """A lone heading that looks like its neighbours, and repeats a number or stands in for a missing one."""
    indexes, found = list(layout.headings), []
    for above, below in pairwise([*chain, len(layout)]):
        model = layout.headings[above]
        alike = [i for i in _between(indexes, above, below) if layout.headings[i].family == model.family]
        if len(alike) != 1 or not _is_peer(layout, alike[0], above) or not layout.prose(above, alike[0]):
            continue
        following = layout.headings[below].number if below < len(layout) else None
        repeats = layout.headings[alike[0]].number in (model.number, following) and following != 1
        if repeats or following == model.number + 2:
            found += alike
    return found


def _series_before(layout: Layout, chain: list[int], other_chains: list[list[int]]) -> list[int]:
    """A series with a label of its own that ends before the chapters start, such as letters."""
    for other_chain in other_chains:
        first = layout.headings[other_chain[0]]
        if other_chain[-1] < chain[0] and first.number == 1 and first.label not in ("", "section", CHAPTER):
            return other_chain
    return []


def _epilogue_chapters(layout: Layout, last: int) -> list[int]:
    """Numbers that start again straight below an epilogue's heading."""
    found: list[int] = []
    for index, heading in layout.headings.items():
        if index > last + 1 and heading.number == len(found) + 1 and not heading.is_part:
            first = layout.headings[found[0]] if found else None
            if heading.family == first.family if first else is_named(layout, index - 1, FRAME):
                found.append(index)
    return found if len(found) > 1 else []


def _between(indexes: list[int], above: int, below: int) -> list[int]:
    return indexes[bisect_right(indexes, above) : bisect_left(indexes, below)]


def _is_peer(layout: Layout, index: int, model: int) -> bool:
    is_set_apart = not layout.headings[index].title or layout.is_title[index] or layout.stands_out(index)
    return is_set_apart and (model == 0 or layout.ranks_with(index, layout.gaps[model]))
