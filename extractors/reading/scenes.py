"""A book's scenes: the reading's where it gives them, else those that code finds."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.privacy import private_narration
from avatar.extractors.reading.notes import CastNames
from avatar.extractors.scenes import find_scenes
from avatar.extractors.spans import around, within
from avatar.schemas.book import Book, Chapter
from avatar.schemas.dialogue import Dialogue
from avatar.schemas.reading import ChapterReading, Reading
from avatar.schemas.record import Span
from avatar.schemas.story import Aside, Scene
from avatar.text.prose import trimmed


def make_scenes(book: Book, dialogue: Dialogue, reading: Reading) -> list[Scene]:
    found, cast = defaultdict(list), CastNames(dialogue.characters)
    read = {number: each for number, each in reading.chapters.items() if each.scenes}
    for scene in find_scenes(book, dialogue) if len(read) < len(book.chapters) else ():
        found[scene.chapter].append(scene)
    for number, each in read.items():
        found[number] = list(_read_scenes(book.text, book.chapters[number - 1], dialogue, each, cast))
    in_order = (scene for chapter in book.chapters for scene in found[chapter.chapter])
    scenes = [scene.model_copy(update={"scene": number}) for number, scene in enumerate(in_order)]
    annotated = AnnotatedBook(book, dialogue, scenes)
    return [
        scene.model_copy(update={"private": [*scene.private, *private_narration(annotated, scene)]})
        if scene.narrator or scene.chapter not in read
        else scene
        for scene in scenes
    ]


def _read_scenes(
    text: str, chapter: Chapter, dialogue: Dialogue, read: ChapterReading[Span], cast: CastNames
) -> Iterator[Scene]:
    number = chapter.chapter
    ordered = list({_opening(text, each.quote): each for each in read.scenes}.items())
    ordered.sort(key=lambda pair: pair[0])
    edges = [chapter.start, *(start for start, _ in ordered[1:]), chapter.end]
    # A note's passage is as private as the note, which holds even where the model forgot to say so.
    limited = [(each.quote, cast.all(each.known_by, number)) for each in read.private]
    limited += [(each.quote, cast.all(each.known_by, number)) for each in read.notes]
    for (_, scene), edge in zip(ordered, pairwise(edges), strict=True):
        start, end = trimmed(text, *edge)
        lines = within(dialogue.lines, start, end)
        overhears = cast.all(scene.overhear, number)
        corrected = (each.speaker for each in lines if each.method == "corrected")
        present = {*cast.all(scene.present, number), *overhears, *filter(None, corrected)}
        told = around(dialogue.narrations, start)
        present |= {told.narrator} if told else set()
        private = [
            Aside(start=max(span.start, start), end=min(span.end, end), known_by=names)
            for span, names in limited
            if span.start < end and span.end > start and not present <= {*names}
        ]
        yield Scene(
            chapter=number,
            start=start,
            end=end,
            scene=0,
            present=sorted(present),
            overhears=overhears,
            narrator=told.narrator if told else None,
            private=private,
        )


def _opening(text: str, quote: Span) -> int:
    """With the quotation mark or dash that opens its paragraph."""
    before = text[max(0, quote.start - 6) : quote.start].rpartition("\n")
    return quote.start - len(before[2]) * (bool(before[1]) and not any(map(str.isalnum, before[2])))
