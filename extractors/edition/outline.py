"""Turn headings into chapters: add parts, prologues and epilogues, and leave out what is not story."""

from bisect import bisect_left
from itertools import pairwise
from statistics import median_low

from avatar.extractors.edition.contents import Contents, is_narrative
from avatar.extractors.edition.headings import CHAPTER, LONGEST_TITLE, QUOTES
from avatar.extractors.edition.layout import Layout, Unit
from avatar.extractors.edition.matter import BACK, CONTENTS, FRAME, FRONT, THE_END, is_named, story_end
from avatar.extractors.edition.numbering import split_runs

SHORTEST_STORY = 1200  # characters; less, under a title that nothing vouches for, is an epigraph or a note
OPENING = "Opening"


def is_collection(layout: Layout, numbered: list[int], titles: list[int]) -> bool:
    """Whether the titles head the stories, and the numbers only divide or group some of them."""
    first = layout.headings[numbered[0]]
    titles = [index for index in titles if index not in layout.headings and not _is_matter(layout, index)]
    if first.is_part:
        return len(titles) > 2 * len(numbered) and layout.spread(titles) > 2 * layout.spread(numbered)
    if first.label == CHAPTER:
        return False
    outside = [index for index in titles if not _is_inside_run(layout, numbered, index)]
    undivided = [
        layout.prose(start, end)
        for start, end in pairwise([*outside, len(layout)])
        if bisect_left(numbered, start) == bisect_left(numbered, end) and not is_named(layout, start, FRAME)
    ]
    is_most = len(outside) > len(titles) * 0.8
    return is_most and len(undivided) > 1 and sum(undivided) > layout.prose(0, len(layout)) / 8


def titled_units(layout: Layout, contents: Contents, titles: list[int]) -> list[Unit]:
    while len(titles) > 1 and _is_before_story(layout, contents, titles[0], titles[1]):
        titles = titles[1:]
    close = _close(layout, contents, titles[len(titles) // 2], titles)
    parts = [index for index, heading in layout.headings.items() if heading.is_part and index > titles[0]]
    stories = {index for index in titles if index < close}
    units = []
    for start, end in pairwise([*sorted(stories | {part for part in parts if part < close}), close]):
        if start in stories or layout.prose(start, end) >= SHORTEST_STORY:
            units.append(_unit(layout, layout.line(start), start, start + 1, end))
    return _opening(layout, contents, titles[0], []) + [unit for unit in units if unit.end > unit.body]


def numbered_units(layout: Layout, contents: Contents, numbered: list[int]) -> list[Unit]:
    bodies = _bodies(layout, numbered)
    dividers = _dividers(layout, contents, numbered, bodies)
    close = _close(layout, contents, numbered[-1], dividers)
    starts = sorted({*numbered, *(index for index in dividers if index < close)})
    least = min(SHORTEST_STORY, median_low(layout.prose_under(numbered)) / 2)
    restarts = (
        sum(
            layout.headings[run[0]].label == layout.headings[numbered[-1]].label
            for run in split_runs(layout, numbered)
        )
        > 1
    )
    units, parts = [], _Parts(layout)
    for start, end in pairwise([*starts, close]):
        if start in bodies:
            heading = " ".join(layout.line(index) for index in range(start, bodies[start]))
            title = f"{parts.name()}, {heading}" if restarts and parts.name() else heading
            units.append(_unit(layout, title, start, bodies[start], end))
            continue
        parts.enter(start, is_subtitle=start - 1 in parts.places.values())
        prose = layout.prose(start, end)
        if prose and (prose >= least or is_named(layout, start, FRAME) or end not in bodies):
            units.append(_unit(layout, layout.line(start), start, start + 1, end))
    return _opening(layout, contents, starts[0], numbered) + [unit for unit in units if unit.end > unit.body]


class _Parts:
    """The volume, book or story that the next chapters belong to, outermost first."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.places: dict[str, int] = {}

    def enter(self, index: int, is_subtitle: bool) -> None:
        heading = self.layout.headings.get(index)
        if heading and heading.is_part:
            self.places.pop("", None)
            while heading.label in self.places:
                self.places.popitem()
            self.places[heading.label] = index
        elif not is_subtitle or "" in self.places:
            self.places = {"": index}

    def name(self) -> str:
        return ", ".join(
            self.layout.headings[index].name if label else self.layout.line(index).rstrip(".")
            for label, index in self.places.items()
        )


def _unit(layout: Layout, title: str, start: int, body: int, end: int) -> Unit:
    return Unit(title, start, body, story_end(layout, body, end, is_last=end == len(layout)))


def _is_matter(layout: Layout, index: int) -> bool:
    return any(is_named(layout, index, names) for names in (FRONT, BACK, CONTENTS))


def _is_before_story(layout: Layout, contents: Contents, start: int, end: int) -> bool:
    if _is_matter(layout, start):
        return True
    if contents.lists(layout.texts[start]):
        return False
    return _narrative(layout, start, end) < min(SHORTEST_STORY, layout.prose(0, len(layout)) / 50)


def _narrative(layout: Layout, start: int, end: int) -> int:
    texts = (layout.texts[index] for index in range(start, end) if layout.is_prose[index])
    return sum(len(text) for text in texts if is_narrative(text))


def _is_inside_run(layout: Layout, numbered: list[int], index: int) -> bool:
    """Whether this paragraph lies between two chapters whose numbers leave no room for another."""
    place = bisect_left(numbered, index)
    if place in (0, len(numbered)):
        return False
    above, below = layout.headings[numbered[place - 1]].number, layout.headings[numbered[place]].number
    return below != 1 and below <= above + 1


def _bodies(layout: Layout, numbered: list[int]) -> dict[int, int]:
    """Where each chapter's text starts: below its title, if most numbers have one beneath them."""
    open_ended = [
        start
        for start, end in pairwise([*numbered, len(layout)])
        if not layout.headings[start].title and end > start + 2
    ]
    titled = {start for start in open_ended if layout.is_title[start + 1]}
    if len(titled) <= len(numbered) / 2:
        titled = set()
    elif len(titled) > len(open_ended) * 0.7:
        titled.update(start for start in open_ended if _may_be_title(layout, start + 1))
    return {start: start + 1 + (start in titled) for start in numbered}


def _may_be_title(layout: Layout, index: int) -> bool:
    """A sentence or quotation that the space below it sets apart from the text."""
    return len(layout.texts[index]) < LONGEST_TITLE and layout.stands_out(index + 1)


def _dividers(layout: Layout, contents: Contents, numbered: list[int], bodies: dict[int, int]) -> list[int]:
    """Parts, and titles that rank with the chapters and stand where the numbers leave room."""
    rank = median_low(layout.gaps[index] for index in numbered)
    taken = {index for start, body in bodies.items() for index in range(start, body + 1)}
    free = [
        index for index in range(numbered[0], len(layout)) if index not in taken or index in layout.headings
    ]
    free = [index for index in free if index not in bodies]
    parts = [index for index in free if _is_part(layout, index)]
    frames = [
        index for index in free if is_named(layout, index, FRAME) and layout.gaps[index] >= min(rank, 2)
    ]
    titles = [
        index
        for index in free
        if layout.is_title[index] and layout.gaps[index] >= rank and not _is_matter(layout, index)
        if layout.stands_out(index) or contents.lists(layout.texts[index])
        if not is_named(layout, index, THE_END)
    ]
    inside = {index for index in titles if _is_inside_run(layout, numbered, index)}
    if len({index for index in inside if layout.is_prose[index + 1]}) > max(2, len(numbered) / 5):
        titles = []  # this book sets its sub-headings like its chapters
    titles = [index for index in titles if index not in inside and _leads_on(layout, numbered, index)]
    return sorted({*_front_dividers(layout, contents, numbered), *parts, *frames, *titles})


def _is_part(layout: Layout, index: int) -> bool:
    heading = layout.headings.get(index)
    return bool(heading and heading.is_part and (layout.is_title[index] or layout.stands_out(index)))


def _leads_on(layout: Layout, numbered: list[int], index: int) -> bool:
    """Whether a title heads a further chapter or a real text, unlike a signature or an imprint."""
    place = bisect_left(numbered, index)
    if place < len(numbered):
        return True
    return _narrative(layout, index, min(index + 8, len(layout))) >= min(
        300, layout.prose(0, len(layout)) / 50
    )


def _front_dividers(layout: Layout, contents: Contents, numbered: list[int]) -> list[int]:
    """The prologues, stories and part headings above the first numbered chapter."""
    first, found = numbered[0], []
    start = _after_contents(layout, contents, first, numbered)
    matter_gap = None
    for index in range(start, first):
        if _is_part(layout, index) and layout.headings[index].number == 1:
            found.append(index)
            matter_gap = None
        elif is_named(layout, index, FRAME):
            found.append(index)
            matter_gap = None
        elif _is_matter(layout, index):
            matter_gap = layout.gaps[index]
        elif layout.is_title[index] and layout.stands_out(index) and index not in layout.headings:
            if matter_gap is None or layout.gaps[index] >= matter_gap:
                matter_gap = None
                found.append(index)
    return _story_onwards(layout, found, first)


def _story_onwards(layout: Layout, found: list[int], first: int) -> list[int]:
    """Keep the dividers that head story, and those that lead straight to the first chapter."""
    kept = []
    for start, end in pairwise([*found, first]):
        stop = next((index for index in range(start + 1, end) if _is_matter(layout, index)), end)
        narrative = _narrative(layout, start, stop)
        is_frame = is_named(layout, start, FRAME) and layout.prose(start, stop)
        leads_in = _is_part(layout, start) or (
            end == first and not narrative and not layout.is_book_title(start)
        )
        if stop == end and (
            is_frame
            or narrative >= SHORTEST_STORY
            or (leads_in and layout.prose(start, first) < SHORTEST_STORY)
        ):
            kept.append(start)
    return kept


def _after_contents(layout: Layout, contents: Contents, first: int, numbered: list[int]) -> int:
    """The first paragraph below the contents, whether or not the list has a heading."""
    labels = {layout.headings[index].label for index in numbered} | {CHAPTER}
    entries = [
        index for index, heading in layout.headings.items() if index < first and heading.label in labels
    ]
    is_list = len(entries) > max(1, len(numbered) / 2)
    return min(first, max(contents.span.stop, entries[-1] + 1 if is_list else 0))


def _opening(layout: Layout, contents: Contents, first: int, numbered: list[int]) -> list[Unit]:
    """Story that starts with no heading at all."""
    start = _after_contents(layout, contents, first, numbered)
    body = next(
        (i for i in range(start, first) if layout.is_prose[i] and is_narrative(layout.texts[i])), first
    )
    if any(_is_matter(layout, index) for index in range(start, first)):
        return []
    lacks_first = first in layout.headings and layout.headings[first].number == 2
    least = 1 if lacks_first else min(SHORTEST_STORY, layout.prose(0, len(layout)) / 5)
    if body == first or _narrative(layout, body, first) < least:
        return []
    return [_unit(layout, OPENING, body, body, first)]


def _close(layout: Layout, contents: Contents, after: int, titles: list[int]) -> int:
    """Where the story stops: at the first "THE END" or back matter that no vouched-for title follows."""
    vouched = [
        i
        for i in titles
        if is_named(layout, i, FRAME) or (contents.lists(layout.texts[i]) and not _is_matter(layout, i))
    ]
    for index in range(max([after, *vouched]) + 2, len(layout)):
        if is_named(layout, index, THE_END) or is_named(layout, index, BACK):
            return index
    return len(layout)
