"""Turn headings into chapters: name their parts, add prologues and epilogues, leave out the rest."""

from bisect import bisect_right
from itertools import pairwise
from statistics import median_low, mode

from avatar.extractors.edition.contents import Contents
from avatar.extractors.edition.dates import date_in
from avatar.extractors.edition.dividers import find_dividers
from avatar.extractors.edition.ending import chapter_end, story_close
from avatar.extractors.edition.front import front_dividers, without_front_matter
from avatar.extractors.edition.headings import LONGEST_TITLE
from avatar.extractors.edition.layout import SHORTEST_STORY, Layout, Unit
from avatar.extractors.edition.matter import BACK, FRAME, NOTES, is_matter, is_named

OPENING = "Opening"  # the title of story that starts with no heading


def numbered_units(layout: Layout, contents: Contents, numbered: list[int]) -> list[Unit]:
    bodies = _bodies(layout, numbered)
    return _units(layout, contents, bodies, find_dividers(layout, contents, bodies))


def dated_units(layout: Layout, contents: Contents, bodies: dict[int, int]) -> list[Unit]:
    below = range(min(bodies), len(layout))
    dividers = [index for index in below if layout.is_part(index) or is_named(layout, index, FRAME)]
    return _units(layout, contents, bodies, dividers)


def titled_units(layout: Layout, contents: Contents, titles: list[int]) -> list[Unit]:
    titles = without_front_matter(layout, contents, titles)
    if not titles:
        return []
    # A part matters where it stands above a title. Elsewhere it only divides a story.
    parts = [
        index
        for above, title in pairwise(titles)
        for index in range(above + 1, title)
        if layout.is_part(index)
        and layout.prose(above, index)
        and layout.prose(index, title) < SHORTEST_STORY / 2
    ]
    notes = [index for index in titles if is_named(layout, index, NOTES, BACK)]
    bodies = {index: index + 1 for index in sorted(set(titles) - {*parts, *notes})}
    return _units(layout, contents, bodies, parts + notes) if bodies else []


def _units(layout: Layout, contents: Contents, bodies: dict[int, int], dividers: list[int]) -> list[Unit]:
    """`bodies` maps each chapter's heading to its text. Dividers may or may not head story."""
    heads = list(bodies)
    starts = sorted({*front_dividers(layout, contents, heads), *heads, *dividers})
    vouched = [start for start in starts if _is_vouched_for(layout, contents, start, start in bodies)]
    close = story_close(layout, max([heads[0], *vouched]), starts)
    least = min(SHORTEST_STORY, median_low(layout.prose_under(heads)) / 2)
    units, parts = [], _Parts(layout, heads)
    for start, end in pairwise([*(start for start in starts if start < close), close]):
        if start in bodies:
            title, body = parts.qualify(_title(layout, start, bodies[start])), bodies[start]
        elif is_matter(layout, start):
            continue
        elif layout.is_prose[start]:
            title, body = OPENING, start
        else:
            holds_story = _holds_story(layout, heads, start, end, least)
            if not (holds_story and is_named(layout, start, FRAME)):
                parts.enter(start)
            if not holds_story:
                continue
            title, body = layout.line(start), start + 1
        if body < end:
            units.append(Unit(title, start, body, chapter_end(layout, body, end, is_last=end == close)))
    return units


class _Parts:
    """The volume, book or story that the next chapters belong to, outermost first."""

    def __init__(self, layout: Layout, heads: list[int]) -> None:
        self.layout = layout
        self.names: dict[str, str] = {}  # by label; an unnumbered title has none
        self.is_fresh = False  # a numbered part has begun, and has no chapter yet
        self.numbers_restart = sum(layout.number(index) == 1 for index in heads) > 1

    def enter(self, index: int) -> None:
        if self.layout.is_part(index):
            heading = self.layout.headings[index]
            self.names.pop("", None)
            while heading.label in self.names:
                self.names.popitem()
            self.names[heading.label] = heading.name
            self.is_fresh = True
        elif not self.is_fresh:
            self.names = {"": self.layout.line(index).rstrip(".")}

    def qualify(self, title: str) -> str:
        self.is_fresh = False
        return ", ".join([*self.names.values(), title]) if self.numbers_restart else title


def _title(layout: Layout, start: int, body: int) -> str:
    if body == start:
        return layout.headings[start].name if start in layout.headings else str(date_in(layout.texts[start]))
    return " ".join(layout.line(index) for index in range(start, body))


def _is_vouched_for(layout: Layout, contents: Contents, start: int, is_head: bool) -> bool:
    if (is_head and start in layout.headings) or is_named(layout, start, FRAME):
        return True
    return layout.is_title[start] and contents.lists(layout.texts[start]) and not is_matter(layout, start)


def _holds_story(layout: Layout, heads: list[int], start: int, end: int, least: float) -> bool:
    """Whether a divider has text of its own, rather than a title page or an epigraph."""
    prose = layout.prose(start, end)
    if not prose or prose >= least or is_named(layout, start, FRAME):
        return prose > 0
    following = bisect_right(heads, start)
    if following == len(heads) or layout.prose(end, heads[following]) >= least:
        return layout.narrative(start, end) > 0
    return sum(layout.narrative(index, index + 1) > 0 for index in range(start, end)) > 2


def _bodies(layout: Layout, numbered: list[int]) -> dict[int, int]:
    """Where each chapter's text starts: below its title, if most numbers have one beneath them."""
    ends = dict(pairwise([*numbered, len(layout)]))
    bare = [start for start in numbered if not layout.headings[start].title and ends[start] > start + 2]
    titled = {start for start in bare if layout.is_title[start + 1] and not _is_section(layout, start + 1)}
    if len(titled) <= len(bare) / 2 or len(titled) < len(numbered) / 4:
        titled = set()
    else:
        gap_below = mode(layout.gaps[start + 2] for start in titled)
        titled.update(start for start in bare if _is_set_like_title(layout, start + 1, gap_below))
    bodies = {start: start + (2 if start in titled else 1) for start in numbered}
    return bodies | {start: start for start in numbered if _runs_into_text(layout, start)}


def _is_section(layout: Layout, index: int) -> bool:
    return layout.number(index) == 1 and not layout.headings[index].title


def _is_set_like_title(layout: Layout, index: int, gap_below: int) -> bool:
    """A sentence or quotation with the same space below it as the other titles."""
    return len(layout.texts[index]) < LONGEST_TITLE and layout.gaps[index + 1] >= gap_below > layout.usual_gap


def _runs_into_text(layout: Layout, start: int) -> bool:
    """Whether a heading shares its paragraph with text that is too long for a title."""
    return len(layout.texts[start]) > 2 * LONGEST_TITLE and not layout.headings[start].title.isupper()
