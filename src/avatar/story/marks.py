"""A reader's place, from what they say: a number, a heading, a share or the last words read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from avatar.schemas.book import Chapter
from avatar.schemas.errors import AvatarError
from avatar.text.letters import Letters, letters_of
from avatar.text.prose import WORD, count_words, fold, plain, sentence_ends

FEWEST_WORDS = 3  # so that a mistyped heading is not taken for words far on in the book
LAST_SHOWN = 60  # characters
SHARE = r"([0-9]{1,9}(?:[.,][0-9]{1,9})?) ?[%％]"

_CLOSING = re.compile(r"(?:[^\w\s“‘「『(]|_)*")


class Mark(NamedTuple):
    position: int  # the chapters finished
    offset: int | None = None  # how far the next has been read, in the text

    def end(self, chapters: Sequence[Chapter]) -> int:
        """The offset up to which the book has been read."""
        return self.offset or (chapters[self.position - 1].end if self.position else 0)

    def described(self, text: str, chapters: Sequence[Chapter]) -> str:
        heading = chapters[self.position - 1].title if self.position else "before the story"
        finished = f"position {self.position} of {len(chapters)} ({heading})"
        if self.offset is None:
            return finished
        begun = chapters[self.position]
        last = plain(text[max(begun.start, self.offset - LAST_SHOWN) : self.offset]).split(" ", 1)[-1]
        return f"{finished}, and chapter {begun.chapter} up to: …{last}"


def read_mark(given: int | str, text: str, chapters: Sequence[Chapter]) -> Mark:
    given = str(given).strip()
    if share := re.fullmatch(SHARE, given):
        return mark_at(_share_of(float(share[1].replace(",", ".")), text, chapters), text, chapters)
    if count_words(given) < FEWEST_WORDS or _headed(given, chapters):
        return Mark(read_position(given, chapters))
    return mark_at(_end_of(given, text), text, chapters)


def mark_at(offset: int, text: str, chapters: Sequence[Chapter]) -> Mark:
    """Of a reader who has read up to an offset. A chapter is finished with its last word."""
    for position, chapter in enumerate(chapters):
        if offset <= chapter.start:
            return Mark(position)
        if WORD.search(text, offset, chapter.end):
            return Mark(position, offset if WORD.search(text, chapter.start, offset) else None)
    return Mark(len(chapters))


def read_position(given: int | str, chapters: Sequence[Chapter]) -> int:
    """A number is a position; anything else is a printed heading, or part of one."""
    given = str(given).strip()
    if re.fullmatch(r"-?[0-9]{1,9}", given):
        if not 0 <= int(given) <= len(chapters):
            raise AvatarError(
                f"There is no position {given}. Give 0 (before the story) to {len(chapters)} (the end)."
            )
        return int(given)
    found = _headed(given, chapters)
    if len(found) == 1:
        return found[0].chapter
    if not found and given.lower() == "end":
        return len(chapters)
    if not found:
        raise AvatarError(
            f"No chapter is headed {given!r}. Give a number from 0 to {len(chapters)}, a heading, "
            f"a share such as 40%, or at least the last {FEWEST_WORDS} words that you read."
        )
    numbers = ", ".join(str(each.chapter) for each in found[:8])
    raise AvatarError(f"{given!r} fits the headings at positions {numbers}. Give one of these numbers.")


def _headed(given: str, chapters: Sequence[Chapter]) -> list[Chapter]:
    wanted = fold(given)
    exact = [each for each in chapters if fold(each.title) == wanted]
    return exact or [each for each in chapters if wanted and f" {wanted} " in f" {fold(each.title)} "]


def _share_of(percent: float, text: str, chapters: Sequence[Chapter]) -> int:
    """The end of the last sentence that lies wholly within so much of the story."""
    if percent > 100:
        raise AvatarError(f"There is no {percent:g}% of a story. Give 0% to 100%.")
    left = round(percent / 100 * sum(each.end - each.start for each in chapters))
    for chapter in chapters:
        if left < chapter.end - chapter.start:
            return max(sentence_ends(text, chapter.start, chapter.start + left), default=chapter.start)
        left -= chapter.end - chapter.start
    return len(text)


def _end_of(words: str, text: str) -> int:
    letters, wanted = Letters(text), letters_of(words)
    if (count := letters.stream.count(wanted) if wanted else 0) != 1:
        raise AvatarError(
            f"The words {words!r} stand in {count} places. Give a few more of the words before them."
            if count
            else f"No chapter is headed {words!r}, and the book has no such words. Check their spelling."
        )
    end = letters.offsets[letters.stream.index(wanted) + len(wanted) - 1] + 1
    return closing.end() if (closing := _CLOSING.match(text, end)) else end
