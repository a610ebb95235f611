"""What stands above the first chapter: title page, contents and prefaces, and sometimes story."""

from itertools import pairwise

from avatar.extractors.edition.contents import Contents
from avatar.extractors.edition.headings import BYLINE
from avatar.extractors.edition.layout import SHORTEST_STORY, Layout
from avatar.extractors.edition.matter import FRONT, PROLOGUE, is_matter, is_named

LARGEST_FRONT_MATTER = 0.2  # of the book


def front_dividers(layout: Layout, contents: Contents, heads: list[int]) -> list[int]:
    """The starts of parts and of story above the first chapter, and of the matter that follows them."""
    first = heads[0]
    listing = _listing(layout, contents, heads)
    starts = _section_starts(layout, listing, first)
    prefaces = [start for start in starts if start in listing or is_named(layout, start, FRONT)]
    last_preface = max((start for start in prefaces if is_near_front(layout, start)), default=-1)
    least = _least_story(layout, first)
    kept: list[int] = []
    for start, end in pairwise([*starts, first]):
        is_past_prefaces = start > last_preface
        if start in listing or is_matter(layout, start):
            kept += [start] if kept else []
        elif layout.is_part(start) or is_named(layout, start, PROLOGUE):
            kept.append(start)
        elif is_past_prefaces and layout.narrative(start, end) >= least:
            kept.append(_story_start(layout, contents, start))
        elif layout.is_title[start] and (kept or is_past_prefaces):
            kept += [start] if kept or _leads_in(layout, contents, range(start, end), first, least) else []
    return kept


def _leads_in(layout: Layout, contents: Contents, section: range, first: int, least: float) -> bool:
    """Whether a title names the first chapter's part, or heads a poem that the contents list."""
    text, prose = layout.texts[section.start], layout.prose(section.start, section.stop)
    if contents.lists(text) and prose >= least:
        return True
    is_title_page = layout.is_book_title(section.start) or BYLINE.match(text)
    return section.stop == first and not prose and (contents.lists(text) or not is_title_page)


def whole_story_start(layout: Layout) -> int:
    """Where a book with no chapters starts: below its title, which a preface may bring round again."""
    titles = [i for i in range(len(layout)) if layout.is_book_title(i) and is_near_front(layout, i)]
    if not titles or layout.narrative(0, titles[0]) >= SHORTEST_STORY:
        return 0
    has_preface = any(is_matter(layout, index) for index in range(titles[-1]))
    return _below_title_page(layout, titles[-1] if has_preface else titles[0])


def _below_title_page(layout: Layout, start: int) -> int:
    """The first paragraph of running text from here on."""
    prose = (index for index in range(start, len(layout)) if layout.is_prose[index])
    return next((index for index in prose if not BYLINE.match(layout.texts[index])), start)


def without_front_matter(layout: Layout, contents: Contents, titles: list[int]) -> list[int]:
    """Unnumbered titles from the first story on."""
    sizes = sorted(layout.prose_under(titles))
    least = min(SHORTEST_STORY, sizes[len(sizes) // 2] / 4)
    rank = layout.rank(titles)
    prefaces = [start for start in titles[:5] if is_named(layout, start, FRONT)]
    last_preface = max((start for start in prefaces if is_near_front(layout, start)), default=-1)
    for place, (start, end) in enumerate(pairwise([*titles, len(layout)])):
        if prefaces and prefaces[0] < start and not layout.ranks_with(start, rank):
            continue  # a sub-heading of the preface
        is_listed = contents.lists(layout.texts[start])
        is_story = is_listed or (start > last_preface and layout.narrative(start, end) >= least)
        if is_story and not is_matter(layout, start):
            return titles[place:]
    return [start for start in titles if not is_matter(layout, start)]


def is_near_front(layout: Layout, index: int) -> bool:
    return layout.prose(0, index) < LARGEST_FRONT_MATTER * layout.total


def _story_start(layout: Layout, contents: Contents, start: int) -> int:
    """The story's own heading, or its first paragraph where only a title page stands above it."""
    text = layout.texts[start]
    is_own_title = contents.lists(text) or (start > 0 and not layout.is_book_title(start))
    is_heading = layout.is_title[start] and is_own_title and not BYLINE.match(text)
    return start if is_heading else _below_title_page(layout, start)


def _least_story(layout: Layout, first: int) -> float:
    if layout.number(first) == 2:
        return 1  # the first heading is missing
    return max(1, min(SHORTEST_STORY, layout.total / 5))


def _listing(layout: Layout, contents: Contents, heads: list[int]) -> range:
    """The contents, whether or not they have a heading: numbers that the chapters will use again."""
    numbers = {layout.number(index) for index in heads} - {0}
    rows: list[list[int]] = [[]]
    for index in range(heads[0]):
        if layout.number(index) in numbers and (layout.is_part(heads[0]) or not layout.is_part(index)):
            if rows[-1] and layout.prose(rows[-1][-1], index) > SHORTEST_STORY:
                rows.append([])
            rows[-1].append(index)
    entries = max(rows, key=len)
    named = range(contents.span.start, min(contents.span.stop, heads[0]))
    if len(entries) <= max(1, len(numbers) / 2):
        return named
    return range(min(entries[0], named.start) if named else entries[0], max(entries[-1] + 1, named.stop))


def _section_starts(layout: Layout, listing: range, first: int) -> list[int]:
    """A preface runs on through its own sub-headings, to the next heading of its rank."""
    starts, preface_gap = [], 0
    for index in range(first):
        if index in listing:
            starts += [index] if index == listing.start else []
            preface_gap = 0
        elif is_matter(layout, index) and not _is_quoted_in_prologue(layout, starts, index):
            starts.append(index)
            preface_gap = layout.gaps[index]
        elif index in (0, listing.stop) or _starts_section(layout, index, preface_gap):
            starts.append(index)
            preface_gap = 0
    return starts


def _is_quoted_in_prologue(layout: Layout, starts: list[int], index: int) -> bool:
    """Whether a line such as "NOTICE" belongs to a prologue, being set less prominently than its heading."""
    is_in_prologue = bool(starts) and is_named(layout, starts[-1], PROLOGUE)
    return is_in_prologue and layout.stands_out(starts[-1]) and not layout.stands_out(index)


def _starts_section(layout: Layout, index: int, preface_gap: int) -> bool:
    if layout.is_part(index):
        return layout.number(index) == 1
    if is_named(layout, index, PROLOGUE) or layout.is_book_title(index):
        return True
    is_bare_number = layout.is_number(index) and not layout.headings[index].label
    if is_bare_number or not layout.stands_out(index) or layout.gaps[index] < preface_gap:
        return False
    return layout.is_title[index] or preface_gap > layout.usual_gap + 1
