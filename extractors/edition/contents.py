"""The book's own list of contents, as evidence for titles that carry no number."""

import re
from itertools import pairwise

from avatar.extractors.edition.headings import LONGEST_TITLE, words_of
from avatar.extractors.edition.layout import Layout
from avatar.extractors.edition.matter import CONTENTS, is_named


class Contents:
    """Entries are kept as pairs of words, so their wrapping and page numbers do not matter."""

    def __init__(self, layout: Layout) -> None:
        self.span = _find_list(layout)
        text = "\n".join(layout.texts[index] for index in self.span[1:])
        self.numerals = len(re.findall(r"(?m)^\W*(?:[IVXL]+|\d+)\b", text))
        words = words_of(text)
        self._words = set(words)
        self._pairs = set(pairwise(words))

    def lists(self, title: str) -> bool:
        words = words_of(title)
        if len(words) < 2:
            return bool(self._words.intersection(words))
        return sum(pair in self._pairs for pair in pairwise(words)) > 0.7 * (len(words) - 1)


def _find_list(layout: Layout) -> range:
    for index in range(len(layout)):
        if layout.prose(0, index) > layout.total / 2:
            break
        if is_named(layout, index, CONTENTS):
            return range(index, _list_end(layout, index))
    return range(0)


def _list_end(layout: Layout, start: int) -> int:
    """The list ends where an entry comes again, where a wide gap opens, or at the heading above a story."""
    seen: set[tuple[str, ...]] = set()
    for index in range(start + 1, len(layout)):
        text = layout.texts[index]
        is_wide = layout.gaps[index] > layout.usual_gap + 1 and index > start + 2
        if is_wide or (words_of(text) and tuple(words_of(text)) in seen):
            return index
        if layout.narrative(index, index + 1) and (len(text) > LONGEST_TITLE or layout.is_prose[index - 1]):
            return _heading_above(layout, start, index)
        for line in text.split("\n"):  # a closing number may be the page, or part of the title
            seen.update(tuple(words_of(entry)) for entry in (line, line.rstrip("0123456789. ")))
    return start + 1


def _heading_above(layout: Layout, start: int, story: int) -> int:
    while story > start + 2 and layout.narrative(story - 1, story):
        story -= 1
    above = [index for index in range(max(start + 2, story - 4), story) if layout.number(index)]
    if above and all(layout.number(index) == 1 for index in above):  # the first part, the first chapter
        return above[0]
    return story - 1 if story > start + 1 and layout.is_title[story - 1] else story
