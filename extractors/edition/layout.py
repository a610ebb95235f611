"""The whole book's paragraphs, measured once for the searches that follow."""

from collections import Counter
from itertools import accumulate, pairwise
from typing import NamedTuple

from avatar.extractors.edition.headings import is_title, parse_heading, words_of
from avatar.extractors.edition.paragraphs import Paragraph


class Unit(NamedTuple):
    """A chapter, as paragraph indexes: its heading runs from `start` to `body`, its text to `end`."""

    title: str
    start: int
    body: int
    end: int


class Layout:
    def __init__(self, paragraphs: list[Paragraph], title: str) -> None:
        self.title = title
        self.texts = [paragraph.text for paragraph in paragraphs]
        self.gaps = [paragraph.gap for paragraph in paragraphs]
        parsed = map(parse_heading, self.texts)
        self.headings = {index: heading for index, heading in enumerate(parsed) if heading}
        self.is_title = [is_title(text) for text in self.texts]
        self.is_prose = [
            not self.is_title[index] and index not in self.headings and any(map(str.isalpha, text))
            for index, text in enumerate(self.texts)
        ]
        gaps = Counter(gap for gap, is_prose in zip(self.gaps, self.is_prose, strict=True) if is_prose)
        self.usual_gap = gaps.most_common(1)[0][0] if gaps else 1
        self._title_words = words_of(title)
        self._sizes = [0, *accumulate(map(len, self.texts))]
        self._prose = [0, *accumulate(len(text) * self.is_prose[i] for i, text in enumerate(self.texts))]

    def __len__(self) -> int:
        return len(self.texts)

    def line(self, index: int) -> str:
        """A heading on one line, without marks of emphasis."""
        return " ".join(self.texts[index].replace("_", "").strip("#*= ").split())

    def size(self, start: int, end: int) -> int:
        return self._sizes[end] - self._sizes[start]

    def prose(self, start: int, end: int) -> int:
        """The characters of running text in these paragraphs."""
        return self._prose[end] - self._prose[start]

    def prose_under(self, starts: list[int]) -> list[int]:
        return [self.prose(start, end) for start, end in pairwise([*starts, len(self)])]

    def spread(self, starts: list[int]) -> float:
        """Into how many equal shares these headings cut the book, in effect. Lopsided cuts score near 1."""
        sizes = self.prose_under([0, *starts])
        return sum(sizes) ** 2 / sum(size**2 for size in sizes) if any(sizes) else len(starts)

    def stands_out(self, index: int) -> bool:
        return index == 0 or self.gaps[index] > self.usual_gap

    def is_book_title(self, index: int) -> bool:
        return self.is_title[index] and words_of(self.texts[index]) == self._title_words
