"""Drops what names someone still to come, from the reading of a book that is not in English.

An English chapter is checked as it is read. Here only the later chapters' reading tells what is a name.
"""

from collections import Counter
from typing import Any

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.reading.anchoring import LATER, PROSE
from avatar.schemas.reading import ChapterReading, Reading
from avatar.schemas.record import Span
from avatar.text.names import Names
from avatar.text.prose import sentences


def without_later_names(annotated: AnnotatedBook, reading: Reading) -> Reading:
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
