"""Finds where the stored text stands in an EPUB's pages, which also hold what ingestion left out."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from lxml import etree

from avatar.schemas.book import Chapter
from avatar.text.letters import Letters, letters_of

STEP = 40  # letters that are matched at a time
REACH = 3000  # letters that may be passed over, such as a footnote
PATIENCE = 8  # steps that may be missed before the whole rest is searched
UNREAD = {"head", "script", "style", "rt", "rp", "svg"}


@dataclass(frozen=True)
class Run:
    """The text inside an element before its children, or the text after it."""

    page: str
    element: etree._Element
    is_tail: bool
    text: str

    @property
    def parent(self) -> etree._Element:
        parent = self.element.getparent() if self.is_tail else self.element
        assert parent is not None
        return parent


class Alignment:
    """It only moves forward, so nothing of a chapter is ever placed in an earlier one."""

    def __init__(self, pages: Mapping[str, etree._Element], text: str) -> None:
        self.text = text
        self.runs = [run for name, root in pages.items() for run in _runs(name, root)]
        letters = [letters_of(run.text) for run in self.runs]
        self.stream, self.starts = "".join(letters), [0, *accumulate(map(len, letters))]
        self.cursor = self.floor = 0
        self.letters, self.places = Letters(""), dict[int, int]()

    def go_to(self, chapter: Chapter) -> None:
        """Each in turn."""
        self.letters, self.places = Letters(self.text, chapter.start, chapter.end), {}
        self.floor, own, misses = self.cursor, self.letters.stream, 0
        for start in range(0, len(own), STEP):
            step = own[start : start + STEP]
            is_lost = (not self.places or misses >= PATIENCE) and (len(step) == STEP or not start)
            reach = (
                len(self.stream)
                if is_lost
                else self.cursor + STEP * (misses + 1) + REACH * (len(step) == STEP)
            )
            if (found := self.stream.find(step, self.cursor, reach)) >= 0:
                self.places[start // STEP], self.cursor = found, found + len(step)
            misses = 0 if found >= 0 else misses + 1

    def opening(self) -> Run | None:
        """The run in which the chapter starts."""
        return next((self.runs[bisect_right(self.starts, each) - 1] for each in self.places.values()), None)

    def is_after_last_chapter(self, element: etree._Element) -> bool:
        """Whether an element holds nothing of the chapters before."""
        last = self.runs[bisect_right(self.starts, self.floor - 1) - 1].parent
        return not self.floor or element not in (last, *last.iterancestors())

    def find(self, start: int, end: int) -> tuple[Run, int, int] | None:
        """A stretch of the chapter, as a stretch of one run."""
        first, last = self.letters.at(start), self.letters.at(end) - 1
        if last < first or not {first // STEP, last // STEP} <= self.places.keys():
            return None
        begins, ends = (self.places[each // STEP] + each % STEP for each in (first, last))
        number = bisect_right(self.starts, begins) - 1
        if ends - begins != last - first or ends >= self.starts[number + 1]:
            return None
        run, before = self.runs[number], self.starts[number]
        return run, *Letters(run.text).span(begins - before, ends - before + 1)


def _runs(page: str, element: etree._Element) -> Iterator[Run]:
    if isinstance(element.tag, str) and etree.QName(element).localname not in UNREAD:
        if element.text:
            yield Run(page, element, False, element.text)
        for child in element:
            yield from _runs(page, child)
            if child.tail:
                yield Run(page, child, True, child.tail)
