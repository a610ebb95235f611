"""Find the chapter headings that count up through the book."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from statistics import median_low

from avatar.extractors.edition.headings import CHAPTER, Heading
from avatar.extractors.edition.layout import Layout
from avatar.extractors.edition.numerals import LAST

LONGEST_SUMMARY = 1500  # characters under an entry of a contents list
LEAST_SPREAD = 1.3


def find_numbered(layout: Layout) -> list[int]:
    """The paragraphs that head numbered chapters, or failing those, numbered parts."""
    families = defaultdict(list)
    for index, heading in layout.headings.items():
        families[heading.family].append(index)
    chains = [_without_lists(layout, _best_chain(layout, members)) for members in families.values()]
    chains = [chain for chain in chains if chain and _is_credible(layout, chain)]
    parts = [chain for chain in chains if layout.headings[chain[0]].is_part]
    others = [chain for chain in chains if not layout.headings[chain[0]].is_part]
    part = max(parts, key=layout.spread, default=[])
    best = max(others, key=lambda chain: _merit(layout, chain), default=[])
    if not best:
        return part
    best = _with_neighbours(layout, _completed(layout, best), others)
    is_bare = not layout.headings[best[0]].label
    return part if part and is_bare and layout.spread(part) > layout.spread(best) else best


def split_runs(layout: Layout, chain: list[int]) -> list[list[int]]:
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
        return members
    score: dict[int | None, float] = {None: 0}
    before: dict[int, int | None] = {}
    best: int | None = None
    best_ending_at: dict[int, int] = {}
    for index, prose in zip(members, layout.prose_under(members), strict=True):
        number = layout.headings[index].number
        options = [(best, 0.6 if number == 1 else 0.5 if number == LAST else 2.5)]
        options += [
            (best_ending_at[number - n], 0.6 * (n - 1)) for n in (1, 2, 3) if number - n in best_ending_at
        ]
        before[index], cost = max(options, key=lambda option: score[option[0]] - option[1])
        worth = (1 if prose else 0.3) + 0.01 * min(layout.gaps[index], 10)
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


def _without_lists(layout: Layout, chain: list[int]) -> list[int]:
    """Drop the runs that head next to nothing: contents, notes by chapter, numbered lists."""
    runs = split_runs(layout, chain)
    if len(runs) > 1 and layout.headings[chain[0]].number != 1 and len(runs[0]) < 3:
        runs = runs[1:]
    prose = dict(zip(chain, layout.prose_under(chain), strict=True))
    sizes = [median_low(prose[index] for index in run) for run in runs]
    typical = max((size for size, run in zip(sizes, runs, strict=True) if len(run) > 1), default=0)
    least = min(LONGEST_SUMMARY, (typical or max(sizes, default=0)) / 5)
    return [index for size, run in zip(sizes, runs, strict=True) if size >= least for index in run]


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
    """Numbers that keep starting again are sections, unless the book calls them chapters."""
    if layout.headings[chain[0]].label == CHAPTER:
        return 3 * layout.spread(chain)
    return layout.spread(chain) / len(split_runs(layout, chain))


def _completed(layout: Layout, chain: list[int]) -> list[int]:
    """Add the headings that the numbers call for, but that are printed in another style."""
    numbered = defaultdict(list)
    for index, heading in layout.headings.items():
        if not heading.is_part and layout.prose(index, min(index + 6, len(layout))):
            numbered[heading.number].append(index)
    found = []
    for above, below in zip([-1, *chain], [*chain, len(layout)], strict=True):
        model = above if above >= 0 else below
        number = layout.headings[above].number + 1 if above >= 0 else 1
        stop = layout.headings[below].number if below < len(layout) else 1
        while number != stop or (stop == 1 and above >= 0):
            places = numbered[number]
            nearby = places[bisect_right(places, above) : bisect_left(places, below)]
            options = [index for index in nearby if _is_peer(layout, index, model)]
            if not options or _continues_sections(layout, options[0], above, numbered[number - 1]):
                break
            above, number = max(options, key=lambda index: layout.gaps[index]), number + 1
            found.append(above)
    return sorted(chain + found)


def _is_peer(layout: Layout, index: int, model: int) -> bool:
    heading = layout.headings[index]
    is_plain = not heading.title and not heading.label
    return layout.gaps[index] >= layout.gaps[model] - 1 and (
        is_plain or layout.is_title[index] or layout.stands_out(index)
    )


def _continues_sections(layout: Layout, index: int, above: int, one_less: list[int]) -> bool:
    """Whether this number follows on from a section of the chapter, rather than from the chapter."""
    between = one_less[bisect_right(one_less, above) : bisect_left(one_less, index)]
    return any(layout.headings[other].family == layout.headings[index].family for other in between)


def _with_neighbours(layout: Layout, chain: list[int], others: list[list[int]]) -> list[int]:
    """Add a series with a label of its own that ends before the chapters start, such as letters."""
    for other in sorted(others, reverse=True):
        if other[-1] < chain[0] and _opens_a_series(layout.headings[other[0]]):
            chain = other + chain
    return chain


def _opens_a_series(heading: Heading) -> bool:
    return heading.number == 1 and heading.label not in ("", "section")
