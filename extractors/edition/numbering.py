"""Find the chapter headings that count up through the book, as against contents, notes and other lists."""

from collections import defaultdict
from itertools import pairwise
from statistics import median_low

from avatar.extractors.edition.contents import Contents
from avatar.extractors.edition.ending import LARGEST_BACK_MATTER
from avatar.extractors.edition.front import is_near_front
from avatar.extractors.edition.headings import CHAPTER
from avatar.extractors.edition.layout import SHORTEST_STORY, Layout
from avatar.extractors.edition.matter import BACK, FRAME, FRONT, NOTES, THE_END, is_named
from avatar.extractors.edition.missed_headings import add_missed_headings
from avatar.text.numerals import LAST

LEAST_SPREAD = 1.3
# What a break in the count costs, where each heading is worth 1.
RESTART_COST = SKIP_COST = 0.6
JUMP_COST = 2.5


def find_numbered(layout: Layout, contents: Contents) -> list[int]:
    """The paragraphs that head numbered chapters, or failing those, numbered parts."""
    families = defaultdict(list)
    for index, heading in layout.headings.items():
        families[heading.family].append(index)
    chains = [_without_lists(layout, _chain(layout, members), contents.span) for members in families.values()]
    chains = [chain for chain in chains if chain and _is_credible(layout, chain)]
    parts = [chain for chain in chains if layout.headings[chain[0]].is_part]
    others = [chain for chain in chains if not layout.headings[chain[0]].is_part]
    part = max(parts, key=layout.spread, default=[])
    best = max(others, key=lambda chain: _merit(layout, chain), default=[])
    if not best:
        return part
    if part and layout.headings[best[0]].label != CHAPTER and layout.spread(part) > layout.spread(best):
        return part
    return add_missed_headings(layout, best, others, contents.span)


def _chain(layout: Layout, members: list[int]) -> list[int]:
    if layout.headings[members[0]].label == CHAPTER:  # evidence enough, even when the printer miscounts
        return _without_rows(layout, members)
    with_text = [index for index, size in zip(members, layout.prose_under(members), strict=True) if size]
    return _best_count(layout, with_text or members)


def _best_count(layout: Layout, members: list[int]) -> list[int]:
    """The members that count up best. Skips and restarts cost, so stray numbers stay out."""
    score: dict[int | None, float] = {None: 0}  # of the best chain that ends at each member
    before: dict[int, int | None] = {}
    best: int | None = None
    best_by_number: dict[int, int] = {}
    for index, worth in zip(members, _worths(layout, members), strict=True):
        number = layout.number(index)
        costs = [(best, RESTART_COST if number in (1, LAST) else JUMP_COST), (None, SKIP_COST * abs(number))]
        earlier = [n for n in range(number - 3, number) if n in best_by_number]
        costs += [(best_by_number[n], SKIP_COST * (number - n - 1)) for n in earlier]
        before[index], cost = max(costs, key=lambda option: score[option[0]] - option[1])
        score[index] = score[before[index]] - cost + worth
        if number not in best_by_number or score[index] >= score[best_by_number[number]]:
            best_by_number[number] = index
        if score[index] > score[best]:
            best = index
    chain = []
    while best is not None:
        chain.append(best)
        best = before[best]
    return chain[::-1]


def _worths(layout: Layout, members: list[int]) -> list[float]:
    """A heading counts if it has text below, and as much space above as its kind. Wider gaps break ties."""
    sizes = layout.prose_under(members)
    spaced = [size for index, size in zip(members, sizes, strict=True) if layout.stands_out(index)]
    is_spaced = len(spaced) > 1 and sum(spaced) > sum(sizes) / 2
    return [
        (size > 0 and (layout.stands_out(index) or not is_spaced)) + min(layout.gaps[index], 10) / 1000
        for index, size in zip(members, sizes, strict=True)
    ]


def _is_credible(layout: Layout, chain: list[int]) -> bool:
    """Whether a chain divides the book, rather than a list or a quotation within it."""
    sizes = layout.prose_under(chain)
    if len(chain) > 2 and median_low(sizes) < min(SHORTEST_STORY / 3, layout.total / len(chain) / 20):
        return False
    if layout.headings[chain[0]].label == CHAPTER:
        return len(chain) > 1 or sizes[0] >= layout.total / 2
    opens_book = layout.prose(0, chain[0]) <= layout.total / 20
    return len(chain) > 1 and (opens_book or layout.spread(chain) >= LEAST_SPREAD)


def _merit(layout: Layout, chain: list[int]) -> float:
    """Evenness, weighted: numbers that keep restarting are sections, unless called chapters."""
    first = layout.headings[chain[0]]
    weight = 3 if first.label == CHAPTER else (1.5 if first.title else 1) / len(_split_runs(layout, chain))
    reach = (1 + layout.prose(chain[0], len(layout))) / (1 + layout.total)
    return weight * reach * layout.spread(chain)


def _split_runs(layout: Layout, chain: list[int]) -> list[list[int]]:
    """Cut a chain wherever its numbers start again."""
    runs: list[list[int]] = []
    for index in chain:
        if not runs or layout.number(index) == 1:
            runs.append([])
        runs[-1].append(index)
    return runs


def _without_rows(layout: Layout, members: list[int]) -> list[int]:
    """Drop each row of headings with no text between them, if its first number comes straight back."""
    rows = [members[:1]]
    for above, index in pairwise(members):
        if layout.prose(above, index) or layout.number(index) <= layout.number(above):
            rows.append([])
        rows[-1].append(index)
    lists = [row for row, below in pairwise(rows) if layout.number(row[0]) == layout.number(below[0])]
    return sorted(set(members).difference(*(row for row in lists if len(row) > 1)))


def _without_lists(layout: Layout, chain: list[int], contents: range) -> list[int]:
    """Drop the runs that head next to nothing, and those that lie outside the story."""
    runs = _split_runs(layout, chain)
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
