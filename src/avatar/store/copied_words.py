"""Takes the book's words out of what a model wrote, for a file that travels, and puts them back."""

import re
from functools import cached_property

from avatar.schemas.record import Span
from avatar.store.anchors import ANCHOR, Anchors
from avatar.text.conventions import HAN, KANA
from avatar.text.prose import plain

RUN = 7  # words in a row that count as copied

# Where no spaces part words, each sign counts as one, and a run is twice as long.
WORD = re.compile(rf"[{HAN}{KANA}]|[^\W_{HAN}{KANA}]+(?:['’][^\W_]+)*")
_PLACEHOLDER = re.compile(rf"⟦({ANCHOR.pattern})⟧")


class CopiedWords:
    def __init__(self, anchors: Anchors) -> None:
        self.anchors = anchors
        sample = anchors.text[len(anchors.text) // 2 :][:3000]
        self.run = RUN * (2 if 2 * len(re.findall(f"[{HAN}{KANA}]", sample)) > len(sample) else 1)

    @cached_property
    def _runs(self) -> dict[int, tuple[int, int, int]]:
        """The chapter, start and end of each run's first use, by its hash."""
        runs: dict[int, tuple[int, int, int]] = {}
        for chapter in self.anchors.chapters:
            words = list(WORD.finditer(self.anchors.text, chapter.start, chapter.end))
            for at, key in enumerate(_keys(words, self.run)):
                runs.setdefault(key, (chapter.chapter, words[at].start(), words[at + self.run - 1].end()))
        return runs

    def taken_out(self, text: str) -> str:
        words = list(WORD.finditer(text))
        keys, pieces, place, at = _keys(words, self.run), [], 0, 0
        while at < len(keys):
            if found := self._runs.get(keys[at]):
                anchor = self.anchors.write(Span(chapter=found[0], start=found[1], end=found[2]))
                pieces += [text[place : words[at].start()], f"⟦{anchor}⟧"]
                place = words[at + self.run - 1].end()
            at += self.run if found else 1
        return "".join(pieces) + text[place:]

    def put_back(self, text: str) -> str:
        def words(found: re.Match[str]) -> str:
            chapter = self.anchors.chapter_of([found[1]])
            span = self.anchors.find(found[1], chapter) if chapter and int(found[4]) < 40 * RUN else None
            run = list(WORD.finditer(self.anchors.text, span.start, span.end)) if span else []
            return plain(self.anchors.text[run[0].start() : run[-1].end()]) if run else "…"

        return _PLACEHOLDER.sub(words, text)


def _keys(words: list[re.Match[str]], run: int) -> list[int]:
    spelt = [each[0].casefold().replace("’", "'") for each in words]
    return [hash(tuple(spelt[at : at + run])) for at in range(len(spelt) - run + 1)]
