"""The whole book's paragraphs, measured once for the searches that follow."""

from collections import Counter
from itertools import accumulate, pairwise
from statistics import median_low
from typing import NamedTuple

from avatar.extractors.edition.headings import (
    LONGEST_TITLE,
    QUOTES,
    is_narrative,
    is_title,
    is_wide,
    parse_heading,
    words_of,
)
from avatar.extractors.edition.paragraphs import Paragraph

SHORTEST_STORY = 1200  # characters; less, where nothing vouches for it, is an epigraph or a note
SAME_RANK = 0.7  # typists are not exact: three blank lines rank with four


class Unit(NamedTuple):
    """A chapter, as paragraph indexes: its heading runs from `start` to `body`, its text to `end`."""

    title: str
    start: int
    body: int
    end: int


class Layout:
    """Sizes are in characters. Prose is whatever is no heading; narrative is prose in sentences."""

    def __init__(self, paragraphs: list[Paragraph], title: str) -> None:
        self.title = title
        self.texts = [paragraph.text for paragraph in paragraphs]
        self.gaps = [paragraph.gap for paragraph in paragraphs]
        parsed = map(parse_heading, self.texts)
        self.headings = {index: heading for index, heading in enumerate(parsed) if heading}
        self.is_title = [is_title(text) for text in self.texts]
        self.usual_gap = self._usual_gap()
        self._promote_spaced_sentences()
        self._demote_lead_ins()
        self.is_prose = [
            not self.is_title[index] and index not in self.headings and any(map(str.isalpha, text))
            for index, text in enumerate(self.texts)
        ]
        prose = [text if is_prose else "" for text, is_prose in zip(self.texts, self.is_prose, strict=True)]
        self._labels = Counter(heading.label for heading in self.headings.values())
        self._title_words = words_of(title)
        self._sizes = [0, *accumulate(map(len, self.texts))]
        self._prose = [0, *accumulate(map(len, prose))]
        self.total = self._prose[-1]
        self._narrative = [0, *accumulate(len(text) * is_narrative(text) for text in prose)]

    def __len__(self) -> int:
        return len(self.texts)

    def line(self, index: int) -> str:
        """A heading on one line, without rules and marks of emphasis."""
        words = self.texts[index].replace("_", "").strip("#*").split()
        return " ".join(word for word in words if len(word) < 3 or word.strip("=-*~")) or self.texts[index]

    def number(self, index: int) -> int:
        """A heading's number, or 0."""
        return self.headings[index].number if index in self.headings else 0

    def size(self, start: int, end: int) -> int:
        return self._sizes[end] - self._sizes[start]

    def prose(self, start: int, end: int) -> int:
        return self._prose[min(end, len(self))] - self._prose[start]

    def narrative(self, start: int, end: int) -> int:
        return self._narrative[min(end, len(self))] - self._narrative[start]

    def prose_under(self, starts: list[int]) -> list[int]:
        return [self.prose(start, end) for start, end in pairwise([*starts, len(self)])]

    def spread(self, starts: list[int]) -> float:
        """Into how many equal shares these headings cut the book, in effect. Lopsided cuts score near 1."""
        sizes = self.prose_under([0, *starts])
        return sum(sizes) ** 2 / sum(size**2 for size in sizes) if any(sizes) else len(starts)

    def stands_out(self, index: int) -> bool:
        return index == 0 or self.gaps[index] > self.usual_gap

    def rank(self, headings: list[int]) -> int:
        """The usual gap above these headings. The file's first paragraph says nothing about it."""
        return median_low([self.gaps[index] for index in headings if index] or [self.usual_gap])

    def ranks_with(self, index: int, gap: int) -> bool:
        """Whether a paragraph has about as much space above it as headings with this gap."""
        return index == 0 or self.gaps[index] >= SAME_RANK * gap

    def is_part(self, index: int) -> bool:
        is_set_apart = self.is_title[index] or self.stands_out(index)
        return index in self.headings and self.headings[index].is_part and is_set_apart

    def is_number(self, index: int) -> bool:
        """Whether a paragraph only numbers something. "The First Blow" does if there is a second."""
        heading = self.headings.get(index)
        return bool(heading and not heading.title and (not heading.label or self._labels[heading.label] > 1))

    def is_book_title(self, index: int) -> bool:
        return self.is_title[index] and words_of(self.texts[index]) == self._title_words

    def _usual_gap(self) -> int:
        """The space between two paragraphs of text."""
        is_text = [not is_title and i not in self.headings for i, is_title in enumerate(self.is_title)]
        gaps = Counter(self.gaps[i] for i in range(1, len(self)) if is_text[i - 1] and is_text[i])
        return gaps.most_common(1)[0][0] if gaps else 1

    def _demote_lead_ins(self) -> None:
        """Korean and Japanese may break off a sentence before a speech. Some authors do so all the time."""
        lines = [i for i in range(len(self) - 1) if self.is_title[i] and is_wide(self.texts[i])]
        lines = [i for i in lines if not (self.stands_out(i) or i in self.headings or i - 1 in self.headings)]
        lead_ins = [index for index in lines if self.texts[index + 1][0] in f"{QUOTES}「『"]
        for index in lead_ins if len(lead_ins) > max(2, len(lines) / 2) else ():
            self.is_title[index] = False

    def _promote_spaced_sentences(self) -> None:
        """Where a wide gap nearly always leads to a short line, such lines are titles, however worded."""
        wide = [i for i, gap in enumerate(self.gaps) if gap > self.usual_gap + 1 and i not in self.headings]
        short = [i for i in wide if len(self.texts[i]) < LONGEST_TITLE and "\n" not in self.texts[i]]
        places, short_places = (Counter(self.gaps[index] for index in some) for some in (wide, short))
        for index in short:
            gap, following = self.gaps[index], self.texts[index + 1 : index + 2]
            heads_text = following and len(following[0]) > len(self.texts[index])
            if heads_text and short_places[gap] >= max(3, 0.9 * places[gap]):
                self.is_title[index] = any(map(str.isupper, self.texts[index]))
