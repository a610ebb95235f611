"""Anchors a small model's notes. It cannot quote, and often paraphrases wrongly, so they are only keys."""

from collections import Counter
from math import log

from avatar.extractors.reading.answers import BriefAnswer
from avatar.schemas.reading import ChapterReading, SavedNote
from avatar.schemas.record import Span
from avatar.text.prose import sentences, stems

SHOWN_WORDS = range(7, 71)  # in a sentence that can stand for a note
LEAST_SHARED = 2  # stems


def anchor_briefly(
    answer: BriefAnswer, text: str, piece: Span, model: str, notes_before: int
) -> ChapterReading[Span]:
    """Each note rests on the sentence that has most of its rarer words."""
    spans = sentences(text, piece.start, piece.end)
    spans = [(a, b) for a, b in spans if len(text[a:b].split()) in SHOWN_WORDS]
    terms = {span: set(stems(text[span[0] : span[1]])) for span in spans}
    counts = Counter(term for each in terms.values() for term in each)
    keys: dict[tuple[int, int], str] = {}
    for note in answer.notes:
        wanted = set(stems(note))
        fits = {
            span: sum(log(1 + len(spans) / counts[term]) for term in sorted(shared)) / len(own) ** 0.25
            for span, own in terms.items()
            if span not in keys and len(shared := wanted & own) >= LEAST_SHARED
        }
        if fits:
            keys[max(fits, key=fits.__getitem__)] = note
    notes = [
        SavedNote[Span](
            id=f"{piece.chapter}.{number}",
            kind="event",
            text=keys[start, end],
            quote=Span(chapter=piece.chapter, start=start, end=end),
            about=[],
            known_by=[],
            is_open=False,
            replaces="",
            is_key=True,
        )
        for number, (start, end) in enumerate(sorted(keys), notes_before + 1)
    ]
    dropped = Counter({"no sentence bears it out": len(answer.notes) - len(notes)})
    return ChapterReading[Span](
        chapter=piece.chapter, model=model, is_brief=True, notes=notes, dropped=+dropped
    )
