"""A text as its letters and digits alone, which two editions, or a book and a quotation of it, share."""

import re
import unicodedata
from bisect import bisect_left
from functools import cache

_RUN = re.compile(r"[^\W_]+")


@cache
def _bare(character: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", character.casefold()) if each.isalnum())


def letters_of(text: str) -> str:
    """Without case, accents, spacing or punctuation."""
    return "".join(map(_bare, text))


class Letters:
    def __init__(self, text: str, start: int = 0, end: int | None = None) -> None:
        self.text = text
        self.offsets: list[int] = []  # in the text, of each letter
        runs = []
        for run in _RUN.finditer(text, start, len(text) if end is None else end):
            if run[0].isascii():
                runs.append(run[0].lower())
                self.offsets += range(*run.span())
            else:
                runs.append(letters_of(run[0]))
                self.offsets += [at for at in range(*run.span()) for _ in _bare(text[at])]
        self.stream = "".join(runs)

    def at(self, offset: int) -> int:
        """How many letters come before an offset in the text."""
        return bisect_left(self.offsets, offset)

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Where a run of letters lies in the text."""
        return self.offsets[first], self.offsets[stop - 1] + 1
