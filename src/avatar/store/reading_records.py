"""Turns a reading's records into lines of JSON that hold anchors for quotations, and back."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from avatar.console import printable
from avatar.schemas.reading import ChapterReading, Portrait, Reading
from avatar.schemas.record import Span
from avatar.store.anchors import ANCHOR, Anchors

LEAST_FOUND = 0.7  # of a chapter's anchors
LEEWAY, LEAST_LEEWAY = 0.05, 200  # of a chapter's letters, and in letters
LOST = "its passage is not in this edition"

Anchored = ChapterReading[Span] | Portrait[Span]
Stored = ChapterReading[str] | Portrait[str]
STORED: TypeAdapter[Stored] = TypeAdapter(Annotated[Stored, Field(discriminator="record")])


def as_stored(record: Anchored, anchors: Anchors) -> Stored:
    fields = with_quotes(record.model_dump(), lambda span: anchors.write(Span(**span)))
    if isinstance(record, ChapterReading):
        fields["letters"] = len(anchors.letters[record.chapter - 1].stream)
    return STORED.validate_python(fields)


def as_line(record: Stored) -> str:
    return json.dumps(record.model_dump(), ensure_ascii=False, separators=(",", ":")) + "\n"


def anchored(records: Iterable[Stored], anchors: Anchors) -> Reading:
    """Those that fit this edition. A later record of a chapter replaces an earlier."""
    records, reading, places = list(records), Reading(), dict[int, int]()
    for record in (each for each in records if isinstance(each, ChapterReading)):
        if (chapter := chapter_for(record, anchors)) and (read := _found(record, anchors, chapter)):
            reading.chapters[chapter], places[record.chapter] = read, chapter
        elif not record.letters and (chapter := anchors.chapter_of(_quotes(record.model_dump()))):
            places.setdefault(record.chapter, chapter)  # it has grown, and its portraits stay

    def find(anchor: str) -> Span | None:
        chapter = places.get(int(found[1])) if (found := ANCHOR.fullmatch(anchor)) else None
        return anchors.find(anchor, chapter) if chapter else None

    for portrait in (each for each in records if isinstance(each, Portrait) and each.chapter in places):
        fields = with_quotes(portrait.model_dump(), find) | {"chapter": places[portrait.chapter]}
        for part, findings in fields.items():
            if isinstance(findings, list):
                fields[part] = [
                    each for each in findings if _is_shown_by(each["evidence"], fields["chapter"])
                ]
        reading.portraits.append(Portrait[Span].model_validate(fields))
    return reading


def _is_shown_by(evidence: list[dict[str, Span]], chapter: int) -> bool:
    return bool(evidence) and all(each["quote"].chapter <= chapter for each in evidence)


def chapter_for(record: ChapterReading[str], anchors: Anchors) -> int | None:
    """One of another length is divided otherwise, and a summary would tell too much of it."""
    quotes = list(_quotes(record.model_dump()))
    own = record.chapter if 0 < record.chapter <= len(anchors.chapters) else None
    has_stayed = own and anchors.has_all(quotes, own)
    for chapter in filter(None, (own if has_stayed else anchors.chapter_of(quotes), own)):
        leeway = LEEWAY * record.letters + LEAST_LEEWAY if record.letters else 0
        if abs(len(anchors.letters[chapter - 1].stream) - record.letters) <= leeway:
            return chapter
    return None


def _found(record: ChapterReading[str], anchors: Anchors, chapter: int) -> ChapterReading[Span] | None:
    fields = record.model_dump()
    spans = {quote: anchors.find(quote, chapter) for quote in _quotes(fields)}
    lost = sum(span is None for span in spans.values())
    if lost > (1 - LEAST_FOUND) * len(spans):
        return None
    # Other records lean on these, so they stay without their passage.
    start = anchors.chapters[chapter - 1].start
    cast = [
        each
        | ({"quote": span} if span else {"quote": Span(chapter=chapter, start=start, end=start), "about": ""})
        for each in fields["cast"]
        for span in [spans[each["quote"]]]
    ]
    dropped = +(Counter(record.dropped) + Counter({LOST: lost}))
    found = with_quotes(fields, spans.get) | {"chapter": chapter, "cast": cast, "dropped": dropped}
    return ChapterReading[Span].model_validate(with_texts(found, printable))


def _quotes(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        for key, value in node.items():
            yield from [value] if key == "quote" else _quotes(value)
    elif isinstance(node, list):
        for each in node:
            yield from _quotes(each)


def with_quotes(node: Any, change: Callable[[Any], object]) -> Any:
    """A record's fields with each quotation changed. An item whose quotation becomes None is left out."""
    if isinstance(node, dict):
        return {
            key: change(value) if key == "quote" else with_quotes(value, change)
            for key, value in node.items()
        }
    if isinstance(node, list):
        items = (with_quotes(each, change) for each in node)
        return [each for each in items if not (isinstance(each, dict) and each.get("quote", True) is None)]
    return node


def with_texts(node: Any, change: Callable[[str], str]) -> Any:
    if isinstance(node, dict):
        return {key: value if key == "quote" else with_texts(value, change) for key, value in node.items()}
    if isinstance(node, list):
        return [with_texts(each, change) for each in node]
    return change(node) if isinstance(node, str) else node
