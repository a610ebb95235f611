"""The book's own list of contents, as evidence for titles that carry no number."""

from itertools import pairwise

from avatar.extractors.edition.headings import words_of
from avatar.extractors.edition.layout import Layout
from avatar.extractors.edition.matter import CONTENTS, is_named


class Contents:
    """Entries are kept as pairs of words, so their wrapping and page numbers do not matter."""

    def __init__(self, layout: Layout) -> None:
        start = next((index for index in range(len(layout)) if is_named(layout, index, CONTENTS)), None)
        is_in_front = start is not None and layout.prose(0, start) <= layout.prose(start, len(layout))
        self.span = range(start, _list_end(layout, start)) if start is not None and is_in_front else range(0)
        words = [word for index in self.span[1:] for word in words_of(layout.texts[index])]
        self._words = set(words)
        self._pairs = set(pairwise(words))

    def lists(self, title: str) -> bool:
        words = words_of(title)
        if len(words) == 1:
            return words[0] in self._words
        return sum(pair in self._pairs for pair in pairwise(words)) > 0.7 * (len(words) - 1)


def _list_end(layout: Layout, start: int) -> int:
    """The list ends where an entry comes again, where a wide gap opens, or at the heading above prose."""
    seen: set[tuple[str, ...]] = set()
    for index in range(start + 1, len(layout)):
        text = layout.texts[index]
        if index > start + 1 and layout.gaps[index] > layout.usual_gap + 1:
            return index
        if tuple(words_of(text)) in seen:
            return index
        if layout.is_prose[index] and is_narrative(text):
            return max(start + 1, index - 1 if layout.is_title[index - 1] else index)
        seen.update(_entry(line) for line in text.split("\n"))
    return start + 1


def _entry(line: str) -> tuple[str, ...]:
    return tuple(words_of(line.rstrip("0123456789. ")))


def is_narrative(text: str) -> bool:
    """Whether a paragraph is written in sentences, unlike a list, a poem or an imprint."""
    words = text.split()
    is_plain = sum(map(str.islower, words)) > len(words) / 2
    return (
        is_plain
        and "\n" not in text
        and not text[-1].isalnum()
        and text.count("--") + text.count("—") < 2 + len(words) / 12
    )
