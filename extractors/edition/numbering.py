"""Find the chapter headings that count up through the book."""

from collections import defaultdict
from itertools import pairwise
from statistics import median_low

from avatar.extractors.edition.contents import Contents
from avatar.extractors.edition.ending import LARGEST_BACK_MATTER
from avatar.extractors.edition.front import LARGEST_FRONT_MATTER
from avatar.extractors.edition.headings import CHAPTER
from avatar.extractors.edition.layout import Layout
from avatar.extractors.edition.matter import BACK, FRAME, FRONT, NOTES, THE_END, is_named
from avatar.extractors.edition.mending import mend_chain
from avatar.extractors.edition.numerals import LAST

LONGEST_SUMMARY = 1500  # characters under an entry of a contents list
LEAST_SPREAD = 1.3
# What a break in the count costs, where each heading is worth 1.
RESTART_COST = SKIP_COST = 0.6
JUMP_COST = 2.5


def find_numbered(layout: Layout, contents: Contents) -> list[int]:
    """The paragraphs that head numbered chapters, or failing those, numbered parts."""
    families = defaultdict(list)
    for index, heading in layout.headings.items():
        families[heading.family].append(index)
    chains = [_without_lists(layout, contents, _best_chain(layout, members)) for members in families.values()]
    chains = [_without_samples(layout, chain) for chain in chains if chain and _is_credible(layout, chain)]
    parts = [chain for chain in chains if layout.headings[chain[0]].is_part]
    others = [chain for chain in chains if not layout.headings[chain[0]].is_part]
    part = max(parts, key=layout.spread, default=[])
    best = max(others, key=lambda chain: _merit(layout, chain), default=[])
    if not best:
        return part
    if part and layout.headings[best[0]].label != CHAPTER and layout.spread(part) > layout.spread(best):
        return part
    return mend_chain(layout, best, others, contents.span)


def _runs(layout: Layout, chain: list[int]) -> list[list[int]]:
    """Cut a chain wherever its numbers start again."""
    runs: list[list[int]] = []
    for index in chain:
        if not runs or layout.headings[index].number == 1:
            runs.append([])
        runs[-1].append(index)
    return runs


def _best_chain(layout: Layout, members: list[int]) -> list[int]:
    """The members that count up best. Skips and restarts cost, so stray numbers stay out."""
    label = layout.headings[members[0]].label
    if label == CHAPTER:  # the word is evidence enough, even when the printer miscounts
        return _without_rows(layout, members)
    sizes = layout.prose_under(members)
    members = [index for index, size in zip(members, sizes, strict=True) if size or not any(sizes)]
    score: dict[int | None, float] = {None: 0}
    before: dict[int, int | None] = {}
    best: int | None = None
    best_ending_at: dict[int, int] = {}
    for index, worth in zip(members, _worths(layout, members), strict=True):
        number = layout.headings[index].number
        options = [
            (best, RESTART_COST if number in (1, LAST) else JUMP_COST),
            (None, SKIP_COST * abs(number)),
        ]
        earlier = [n for n in range(number - 3, number) if n in best_ending_at]
        options += [(best_ending_at[n], SKIP_COST * (number - n - 1)) for n in earlier]
        before[index], cost = max(options, key=lambda option: score[option[0]] - option[1])
        score[index] = score[before[index]] - cost + worth
        if number not in best_ending_at or score[index] >= score[best_ending_at[number]]:
            best_ending_at[number] = index
        if score[index] > score[best]:
            best = index
    chain = []
    while best is not None:
        chain.append(best)
        best = before[best]
    return chain[::-1]


def _without_rows(layout: Layout, members: list[int]) -> list[int]:
    """Drop each row of headings with no text between them, if its first number comes straight back."""
    rows: list[list[int]] = []
    for index in members:
        above = rows[-1][-1] if rows else None
        if (
            above is None
            or layout.prose(above, index)
            or layout.headings[index].number <= layout.headings[above].number
        ):
            rows.append([])
        rows[-1].append(index)
    firsts = [layout.headings[row[0]].number for row in rows]
    is_list = [
        len(row) > 1 and one == other
        for row, (one, other) in zip(rows, pairwise([*firsts, None]), strict=True)
    ]
    return [index for row, dropped in zip(rows, is_list, strict=True) if not dropped for index in row]


def _worths(layout: Layout, members: list[int]) -> list[float]:
    """A heading counts if it has text below, and as much space above as its kind usually has."""
    sizes = layout.prose_under(members)
    spaced = [size for index, size in zip(members, sizes, strict=True) if layout.stands_out(index)]
    is_spaced = len(spaced) > 1 and sum(spaced) > sum(sizes) / 2
    return [
        (size > 0 and (layout.stands_out(index) or not is_spaced)) + min(layout.gaps[index], 10) / 1000
        for index, size in zip(members, sizes, strict=True)
    ]


def _without_lists(layout: Layout, contents: Contents, chain: list[int]) -> list[int]:
    """Drop the runs that head next to nothing: contents, notes by chapter, numbered lists."""
    runs = _runs(layout, chain)
    if len(runs) > 1 and len(runs[0]) < 3:
        is_stray = layout.headings[chain[0]].number != 1 and layout.headings[chain[0]].label != CHAPTER
        runs = runs[1:] if is_stray or runs[0][-1] in contents.span else runs
    if len(runs) > 1 and _divides_a_preface(layout, runs[0][0], runs[1][0]):
        runs = runs[1:]
    prose = dict(zip(chain, layout.prose_under(chain), strict=True))
    sizes = [median_low(prose[index] for index in run) for run in runs]
    typical = max((size for size, run in zip(sizes, runs, strict=True) if len(run) > 1), default=0)
    least = min(LONGEST_SUMMARY, (typical or max(sizes, default=0)) / 5)
    return [index for size, run in zip(sizes, runs, strict=True) if size >= least for index in run]


def _divides_a_preface(layout: Layout, start: int, end: int) -> bool:
    is_brief = layout.prose(0, end) < LARGEST_FRONT_MATTER * layout.prose(0, len(layout))
    is_bare = not layout.headings[start].label
    return (
        is_brief
        and is_bare
        and start > 0
        and is_named(layout, start - 1, FRONT)
        and layout.gaps[start - 1] > layout.gaps[start]
    )


def _without_samples(layout: Layout, chain: list[int]) -> list[int]:
    """Drop a short last run below the story's end: notes by chapter, or a taste of another book."""
    *earlier, last = _runs(layout, chain)
    if not earlier or layout.prose(last[0], len(layout)) > layout.prose(0, len(layout)) * LARGEST_BACK_MATTER:
        return chain
    between = range(earlier[-1][-1] + 2, last[0])
    has_ended = any(is_named(layout, index, THE_END, NOTES, BACK) for index in between)
    goes_on = any(layout.is_part(index) or is_named(layout, index, FRAME) for index in between)
    return chain[: -len(last)] if has_ended and not goes_on else chain


def _is_credible(layout: Layout, chain: list[int]) -> bool:
    sizes, total = layout.prose_under(chain), layout.prose(0, len(layout))
    if len(chain) > 2 and median_low(sizes) < min(LONGEST_SUMMARY / 3, total / len(chain) / 20):
        return False
    first = layout.headings[chain[0]]
    if first.label == CHAPTER:
        return len(chain) > 1 or sizes[0] >= total / 2
    return len(chain) > 1 and (
        layout.spread(chain) >= LEAST_SPREAD or layout.prose(0, chain[0]) <= total / 20
    )


def _merit(layout: Layout, chain: list[int]) -> float:
    """How well a chain divides the whole book. Numbers that keep restarting are mere sections,
    unless the book calls them chapters."""
    first = layout.headings[chain[0]]
    weight = 3 if first.label == CHAPTER else (1.5 if first.title else 1) / len(_runs(layout, chain))
    reach = (1 + layout.prose(chain[0], len(layout))) / (1 + layout.prose(0, len(layout)))
    return weight * reach * layout.spread(chain)
