"""Makes a reading of the tables of format 2, so that its notes outlast a new cast."""

from collections import defaultdict
from typing import Any

from avatar.schemas.dialogue import Character, Line
from avatar.schemas.notes import ChapterSummary, SceneNotes
from avatar.schemas.reading import ChapterReading
from avatar.schemas.record import Span
from avatar.schemas.story import Fact
from avatar.store.book import BookFiles


def has_old_notes(files: BookFiles) -> bool:
    step = files.manifest.steps.get("read") if files.exists else None
    return bool(step and "summarised" in step.counts and step.counts["notes"])


def old_reading(files: BookFiles) -> list[ChapterReading[Span]]:
    """People's names serve as their ids."""
    rows = files.read(SceneNotes)
    parts: dict[int, dict[str, Any]] = {row.chapter: defaultdict(list, model=row.model) for row in rows}

    def add(part: str, span: Span, chapter: int | None = None, **fields: Any) -> None:
        quote = Span(chapter=span.chapter, start=span.start, end=span.end)
        if chapter not in (None, span.chapter):  # the passage must be in the record's own chapter
            first = next((row for row in rows if row.chapter == chapter), span)
            quote = Span(chapter=first.chapter, start=first.start, end=first.end)
        if (chapter or span.chapter) in parts:
            parts[chapter or span.chapter][part].append({"quote": quote, **fields})

    for person in files.read(Character):
        names = [alias.text for alias in person.aliases]
        add("cast", rows[0], id=person.name, kind="person", name=person.name, names=names, about="")
    for line in (each for each in files.read(Line) if each.method == "model" and each.speaker):
        add("speakers", line, id=line.speaker)
    for number, note in enumerate(note for row in rows for note in row.notes):
        chapter = note.evidence.chapter
        add(
            "notes",
            note.evidence,
            id=str(number),
            kind=note.topic or note.kind,
            text=note.key or note.text,
            is_key=bool(note.key),
            about=note.people,
            known_by=[each.name for each in note.learned if each.chapter == chapter],
            is_open=False,
            replaces="",
        )
        for each in (each for each in note.learned if each.chapter > chapter):
            add("learning", note.evidence, each.chapter, note=str(number), who=[each.name])
    for fact in (each for each in files.read(Fact) if each.kind == "relation" and each.evidence):
        tie = {
            "people": [fact.subject],
            "are": fact.relation,
            "of": [fact.object],
            "who_are": "",
            "known_only_to": [],
        }
        for chapter in filter(None, (fact.from_chapter, fact.until_chapter)):
            add("ties", fact.evidence[-1], chapter, **tie, ends=chapter == fact.until_chapter)
    for summary in (each for each in files.read(ChapterSummary) if each.chapter in parts):
        parts[summary.chapter]["summary"] = summary.summary
    whole = (number for number in parts if number <= files.manifest.steps["read"].counts["read_through"])
    return [ChapterReading[Span](chapter=number, **parts[number]) for number in whole]
