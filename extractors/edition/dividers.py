"""Headings among and below the numbered chapters: parts, epilogues and further stories."""

from bisect import bisect_left
from itertools import pairwise
from statistics import median

from avatar.extractors.edition.contents import Contents
from avatar.extractors.edition.headings import CHAPTER, is_wide
from avatar.extractors.edition.layout import SHORTEST_STORY, Layout
from avatar.extractors.edition.matter import FRAME, THE_END, is_matter, is_named


def find_dividers(layout: Layout, contents: Contents, bodies: dict[int, int]) -> list[int]:
    """`bodies` maps each numbered heading to the paragraph at which its text starts."""
    numbered = list(bodies)
    rank = layout.rank(numbered)
    taken = {index for start, body in bodies.items() for index in range(start, body + 1)}
    free = [index for index in range(numbered[0], len(layout)) if index not in taken]
    parts = [index for index in free if layout.is_part(index)]
    frame_gap = min(rank, 2)
    frames = [index for index in free if is_named(layout, index, FRAME) and layout.gaps[index] >= frame_gap]
    titles = [index for index in free if _ranks_with_chapters(layout, contents, index, rank)]
    inside = {index for index in titles if _is_inside_run(layout, numbered, index)}
    lookalikes = [index for index in inside if layout.narrative(index, index + 3)]
    if len(lookalikes) > max(1, len(numbered) / 10):  # sub-headings, which only the contents can tell apart
        listed = {index for index in titles if contents.lists(layout.texts[index])}
        titles = sorted(listed) if len(listed.intersection(lookalikes)) < 2 else []
    titles = [index for index in titles if index not in inside and _heads_something(layout, numbered, index)]
    titles += _after_the_numbers(layout, numbered, free)
    return sorted({*parts, *_prefaces_of_parts(layout, numbered, parts), *frames, *titles})


def _after_the_numbers(layout: Layout, numbered: list[int], free: list[int]) -> list[int]:
    """Titles that go on where the numbers stop, in a script with no capitals and a file with no spacing.

    A line with no full stop is a title there only if the numbered chapters have next to none.
    """
    titles = [
        index
        for index in free
        if layout.is_title[index] and is_wide(layout.texts[index]) and index not in layout.headings
        if layout.prose(index + 1, index + 2)
        if layout.texts[index - 1][-1] in ".。!?！？…”」" and not any(map(str.isdigit, layout.texts[index]))
    ]
    later = [index for index in titles if index > numbered[-1]]
    sizes = layout.prose_under(numbered)
    if sizes[-1] < 1.5 * median(sizes[:-1] or sizes) or len(titles) - len(later) > len(numbered) / 4:
        return []
    return later if min(layout.prose_under([numbered[-1], *later])) >= SHORTEST_STORY else []


def is_collection(layout: Layout, contents: Contents, numbered: list[int], titles: list[int]) -> bool:
    """Whether the titles head the stories, and the numbers only divide or group some of them."""
    first = layout.headings[numbered[0]]
    titles = [index for index in sorted(set(titles) - set(numbered)) if not is_matter(layout, index)]
    if first.is_part:
        return min(len(titles) / len(numbered), layout.spread(titles) / layout.spread(numbered)) > 1.5
    stories = [index for index in titles if not _is_inside_run(layout, numbered, index)]
    stories = [index for index in stories if not is_named(layout, index, FRAME)]
    if len(stories) < 2 or len(stories) < 0.7 * len(titles):
        return False
    total = max(1, layout.total)
    divided = [
        layout.prose(start, end)
        for start, end in pairwise([0, *stories, len(layout)])
        if bisect_left(numbered, start) < bisect_left(numbered, end)
    ]
    if max(divided) > total * (1 / 2 if len(numbered) > 6 else 2 / 3):
        return False  # a novel, with stories to fill the volume
    share = 1 - sum(divided) / total
    if first.label == CHAPTER:
        return share > 1 / 2
    is_listed = sum(contents.lists(layout.texts[index]) for index in stories) > max(2, len(stories) / 2)
    return share > 1 / 3 or (is_listed and not first.title and contents.numerals < len(numbered) / 2)


def _prefaces_of_parts(layout: Layout, numbered: list[int], parts: list[int]) -> list[int]:
    """Front matter between a volume's heading and its first chapter."""
    ends = dict(pairwise(sorted({*numbered, *parts})))
    return [i for part in parts for i in range(part, ends.get(part, part)) if is_matter(layout, i)]


def _ranks_with_chapters(layout: Layout, contents: Contents, index: int, rank: int) -> bool:
    if not layout.is_title[index] or not layout.ranks_with(index, rank) or is_named(layout, index, THE_END):
        return False
    heading = layout.headings.get(index)
    if heading and (heading.label == CHAPTER or (not heading.label and layout.gaps[index] <= rank)):
        return False  # a number that the chain had no use for
    if contents.lists(layout.texts[index]):
        return layout.stands_out(index) or rank <= layout.usual_gap
    text = layout.texts[index]
    if text.isupper():
        return layout.stands_out(index)
    # Datelines look like titles, and verse is often followed by one more blank line than usual.
    return layout.gaps[index] > layout.usual_gap + 1 and not any(map(str.isdigit, text))


def _is_inside_run(layout: Layout, numbered: list[int], index: int) -> bool:
    """Whether this paragraph lies between two chapters whose numbers leave no room for another."""
    place = bisect_left(numbered, index)
    if place in (0, len(numbered)):
        return False
    above, below = layout.number(numbered[place - 1]), layout.number(numbered[place])
    return below != 1 and below <= above + 1


def _heads_something(layout: Layout, numbered: list[int], index: int) -> bool:
    """Whether further chapters or real text follow, as they do not below a signature or an imprint."""
    if index < numbered[-1]:
        return True
    least = min(SHORTEST_STORY / 4, layout.total / 50)
    return not is_matter(layout, index) and layout.prose(index, index + 8) >= max(1, least)
