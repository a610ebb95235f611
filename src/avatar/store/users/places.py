"""Stores a position as a place in the text, which outlives a new split or a new cleaning."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

from avatar.schemas.book import Chapter
from avatar.schemas.errors import AvatarError
from avatar.text.letters import Letters, letters_of

START = ""  # the place of position 0
LANDMARK = 160  # characters
STEPS_BACK = (500, 5_000, 25_000)  # where to look if the chapter break itself was rewritten


class Places:
    """`Places()` serves an agent with no book, which is always at position 0."""

    def __init__(self, text: str = "", chapters: Sequence[Chapter] = ()) -> None:
        self.text = text
        self.chapters = chapters
        self.end = len(chapters)
        self._located: dict[str, tuple[int, int]] = {}

    def place(self, position: int) -> str:
        if not 0 <= position <= self.end:
            raise AvatarError(f"There is no position {position}. Give 0 to {self.end}.")
        if position == 0:
            return START
        end = self.chapters[position - 1].end
        following = self.chapters[position].start if position < self.end else len(self.text)
        return json.dumps(
            {
                "text": self._digest,
                "offset": end,
                "before": self._landmark(end - LANDMARK, end),
                "after": self._landmark(following, following + LANDMARK),
                "earlier": [self._landmark(end - back - LANDMARK, end - back) for back in STEPS_BACK],
            }
        )

    def cut_at(self, position: int, offset: int | None) -> tuple["Places", int]:
        """A mark inside a chapter as a position, with that chapter taken for two."""
        if offset is None:
            return self, position
        begun = self.chapters[position]
        halves = begun.model_copy(update={"end": offset}), begun.model_copy(update={"start": offset})
        chapters = [*self.chapters[:position], *halves, *self.chapters[position + 1 :]]
        return Places(self.text, chapters), position + 1

    def offset_inside(self, place: str) -> int | None:
        """Where a place lies in the text, if that is known and is inside a chapter."""
        position = self.finished(place)
        if position + 1 != self.reached(place):
            return None
        marks = json.loads(place)
        if marks["text"] == self._digest:
            return int(marks["offset"])
        low, _ = self._find_again(marks["before"], marks["after"], marks["earlier"])
        chapter, read = self.chapters[position], low - self._in_letters[1][position][0]
        return Letters(self.text, chapter.start, chapter.end).span(0, read)[1] if read > 0 else None

    def finished(self, place: str) -> int:
        """The last position that surely lies at or before the place. For progress."""
        return self._locate(place)[0]

    def reached(self, place: str) -> int:
        """The first position that surely lies at or after the place. For memories."""
        return self._locate(place)[1]

    def _locate(self, place: str) -> tuple[int, int]:
        if place not in self._located:
            self._located[place] = self._search(place) if place != START else (0, 0)
        return self._located[place]

    def _search(self, place: str) -> tuple[int, int]:
        marks = json.loads(place)
        if marks["text"] == self._digest:
            low = high = marks["offset"]
            bounds = [(chapter.start, chapter.end) for chapter in self.chapters]
        else:
            low, high = self._find_again(marks["before"], marks["after"], marks["earlier"])
            bounds = self._in_letters[1]
        return sum(end <= low for _, end in bounds), sum(start < high for start, _ in bounds)

    def _find_again(self, before: str, after: str, earlier: list[str]) -> tuple[int, int]:
        """The first and last offset, counted in letters, at which the place may now lie."""
        letters = self._in_letters[0]

        def once(landmark: str) -> bool:
            return bool(landmark) and letters.count(landmark) == 1

        found = [letters.index(before) + len(before)] if once(before) else []
        found += [letters.index(after)] if once(after) else []
        if found:
            return min(found), max(found)
        if not after and earlier and once(earlier[0]):  # it ended the book, whose closing line has gone
            near = letters.index(earlier[0]) + len(earlier[0])
            end = next((end for _, end in self._in_letters[1] if end >= near), 0)
            if near <= end <= near + STEPS_BACK[0]:
                return end, end
        passed = (letters.index(landmark) + len(landmark) for landmark in earlier if once(landmark))
        return next(passed, -1), len(letters) + 1

    def _landmark(self, start: int, end: int) -> str:
        """A refrain marks no place."""
        passage = self.text[max(0, start) : max(0, end)]
        return letters_of(passage) if self.text.count(passage) == 1 else ""

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]

    @cached_property
    def _in_letters(self) -> tuple[str, list[tuple[int, int]]]:
        """The text as bare letters, and each chapter's start and end in it."""
        cuts = [0, *(cut for each in self.chapters for cut in (each.start, each.end)), len(self.text)]
        pieces = [letters_of(self.text[start:end]) for start, end in pairwise(cuts)]
        offsets = list(accumulate(len(piece) for piece in pieces))
        return "".join(pieces), list(zip(offsets[:-1:2], offsets[1::2], strict=True))
