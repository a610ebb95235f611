"""Find the chapter headings that count up through the book."""

from collections import defaultdict
from statistics import median_low

from avatar.extractors.edition.contents import Contents
from avatar.extractors.edition.headings import CHAPTER
from avatar.extractors.edition.layout import SHORTEST_STORY, Layout
from avatar.extractors.edition.lists import split_runs, without_lists, without_rows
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
    chains = [without_lists(layout, _chain(layout, members), contents.span) for members in families.values()]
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
        return without_rows(layout, members)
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
    weight = 3 if first.label == CHAPTER else (1.5 if first.title else 1) / len(split_runs(layout, chain))
    reach = (1 + layout.prose(chain[0], len(layout))) / (1 + layout.total)
    return weight * reach * layout.spread(chain)
