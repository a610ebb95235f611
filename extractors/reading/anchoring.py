"""Finds a model's quotations in the text, and drops what has none or tells of someone still to come."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import Any

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.reading.answers import Answer
from avatar.schemas.reading import ChapterReading, Reading
from avatar.schemas.record import Span
from avatar.text.conventions import HAN, KANA
from avatar.text.letters import Letters, letters_of
from avatar.text.names import Names
from avatar.text.prose import sentences

LEAST_LETTERS, LEAST_SIGNS = 16, 5  # of a quotation that is not found whole
PROSE = ("text", "about", "story", "feels", "wants")
LATER, UNFOUND = "names someone whom the book has not brought in", "its quotation is not in the chapter"

_GAP = re.compile(r"\.\s?\.\s?\.|…")
_SIGN = re.compile(f"[{HAN}{KANA}]")
_MARK = re.compile(r"\{\d+\}")


class QuoteFinder:
    def __init__(self, text: str, piece: Span) -> None:
        self.piece, self.letters = piece, Letters(text, piece.start, piece.end)
        self.sentences = sentences(text, piece.start, piece.end)
        self.opening = Span(chapter=piece.chapter, start=self.sentences[0][0], end=self.sentences[0][1])

    def find(self, quote: str, after: int = 0) -> Span | None:
        """The sentences from its first words to its last. Of several, the first from `after` is taken."""
        parts = [part for part in map(letters_of, _GAP.split(_MARK.sub("", quote))) if part]
        if not parts:
            return None
        head = self._place(parts[0], self.letters.at(after)) or self._place(parts[0], 0)
        tail = self._place(parts[-1], head[0] if head else 0)
        if head and not tail and (tail := self._place(parts[-1], 0)):  # the first words stand earlier too
            earlier = self.letters.stream.rfind(parts[0], 0, tail[1])
            head = (earlier, tail[1]) if earlier >= 0 else head
        if not (found := [each for each in (head, tail) if each]):
            return None
        start, end = self.letters.span(min(each[0] for each in found), max(each[1] for each in found))
        first, last = (bisect_right(self.sentences, at, key=lambda s: s[0]) - 1 for at in (start, end - 1))
        return Span(chapter=self.piece.chapter, start=self.sentences[first][0], end=self.sentences[last][1])

    def _place(self, wanted: str, after: int) -> tuple[int, int] | None:
        """A model may skip a speech's tag or misspell a word, so either half will do."""
        half = max(LEAST_SIGNS if _SIGN.search(wanted) else LEAST_LETTERS, len(wanted) // 2)
        for part in (wanted, wanted[:half], wanted[-half:]):
            if (at := self.letters.stream.find(part, after)) >= 0:
                return at, at + len(part)
        return None


def anchor(
    answer: Answer,
    text: str,
    piece: Span,
    speeches: Sequence[Span],
    names: Names,
    model: str,
    notes_before: int,
) -> ChapterReading[Span]:
    """`notes_before` counts the chapter's earlier notes."""
    finder, dropped = QuoteFinder(text, piece), Counter[str]()

    def is_spoiler(words: str) -> bool:
        return bool(names.later_people(words, piece.chapter))

    def found(items: list[dict[str, Any]], *, in_order: bool = False) -> list[dict[str, Any]]:
        kept: list[dict[str, Any]] = []
        for item in items:
            span = finder.find(item["quote"], kept[-1]["quote"].start if in_order and kept else 0)
            if span is None and "wants" in item:  # the rest of a state rests on the notes
                item, span = item | {"wants": ""}, finder.opening
            if any(is_spoiler(item[key]) for key in PROSE if isinstance(item.get(key), str)):
                dropped[LATER] += 1
            elif span is None:
                dropped[UNFOUND] += 1
            else:
                nested = {"opinions": found(item["opinions"])} if "opinions" in item else {}
                kept.append(item | nested | {"quote": span})
        return kept

    def entity(item: dict[str, Any]) -> dict[str, Any] | None:
        """Others' ids would dangle without it, so a name will do for its quotation."""
        spelt = [name for name in item["names"] if letters_of(name) in finder.letters.stream]
        span = next(filter(None, map(finder.find, [item["quote"], *spelt])), None)
        if is_spoiler(item["name"]) and not spelt:
            dropped[LATER] += 1
            return None
        name = max(spelt, key=len) if is_spoiler(item["name"]) else item["name"]
        about = "" if span is None or is_spoiler(item["about"]) else item["about"]
        return item | {"name": name, "names": spelt, "about": about, "quote": span or finder.opening}

    def safe(prose: str) -> str:
        told = [prose[start:end] for start, end in sentences(prose)]
        dropped[LATER] += sum(map(is_spoiler, told))
        return " ".join(each for each in told if not is_spoiler(each))

    written = answer.model_dump()
    notes = found(written["notes"], in_order=True)
    fields: dict[str, Any] = {
        **{key: found(written[key]) for key in ("unmaskings", "learning", "ties", "states")},
        **{key: found(written[key], in_order=True) for key in ("scenes", "private")},
        **{key: safe(written[key]) for key in ("summary", "gist")},
        "closed": answer.closed,
        "cast": list(filter(None, map(entity, written["cast"]))),
        "notes": [note | {"id": f"{piece.chapter}.{n}"} for n, note in enumerate(notes, notes_before + 1)],
        "speakers": [
            {"id": speaker.id, "quote": speeches[number - 1]}
            for speaker in answer.speakers
            for number in speaker.speeches
            if 0 < number <= len(speeches)
        ],
    }
    return ChapterReading[Span](chapter=piece.chapter, model=model, dropped=+dropped, **fields)


def without_later_names(annotated: AnnotatedBook, reading: Reading) -> Reading:
    """English is checked as it is read. Elsewhere only the later chapters' reading tells what is a name."""
    if annotated.book.language == "en":
        return reading
    chapters = {number: _checked(read, annotated.names) for number, read in reading.chapters.items()}
    return Reading(chapters, reading.portraits)


def _checked(read: ChapterReading[Span], names: Names) -> ChapterReading[Span]:
    dropped = Counter(read.dropped)

    def is_safe(text: str) -> bool:
        dropped[LATER] += (is_later := bool(names.later_people(text, read.chapter)))
        return not is_later

    def kept(items: list[Any]) -> list[Any]:
        prose = ((getattr(item, key, "") for key in PROSE) for item in items)
        texts = (" ".join(each for each in fields if isinstance(each, str)) for fields in prose)
        return [item for item, text in zip(items, texts, strict=True) if is_safe(text)]

    def cut(text: str) -> str:
        told = (text[start:end] for start, end in sentences(text))
        return " ".join(filter(is_safe, told)) if names.later_people(text, read.chapter) else text

    fields = {
        "cast": [each.model_copy(update={"about": cut(each.about)}) for each in read.cast],
        "notes": kept(read.notes),
        "states": [each.model_copy(update={"opinions": kept(each.opinions)}) for each in kept(read.states)],
        "summary": cut(read.summary),
        "gist": cut(read.gist),
    }
    return read.model_copy(update={**fields, "dropped": dict(+dropped)})
