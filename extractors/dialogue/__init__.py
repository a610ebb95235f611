"""Quotations, cast and speakers. docs/architecture.md describes the steps."""

from collections.abc import Callable, Sequence

from avatar.extractors.dialogue.attribution import attribute
from avatar.extractors.dialogue.correcting import apply_corrections
from avatar.extractors.dialogue.from_reading import listeners, story_from_reading, with_plain_aliases
from avatar.extractors.dialogue.mending import apply_reading
from avatar.extractors.dialogue.parsed_book import ParsedBook, read_story
from avatar.extractors.dialogue.ranker import load_ranker
from avatar.extractors.dialogue.records import build_dialogue
from avatar.schemas.book import Book
from avatar.schemas.corrections import Corrections
from avatar.schemas.dialogue import Character, Dialogue
from avatar.schemas.reading import Reading
from avatar.text.language import needs_a_reading

__all__ = ["read_dialogue"]


def read_dialogue(
    book: Book,
    corrections: Corrections | None = None,
    previous: Sequence[Character] = (),
    reading: Reading | None = None,
    *,
    review: bool = True,
    parse: Callable[[Book], ParsedBook] = read_story,
) -> Dialogue:
    """Who is in the book and who says each line. Those in `previous`, the last cast, keep their ids."""
    if book.language != "en":
        return _from_reading(book, corrections, previous, reading or Reading())
    story = parse(book)
    if reading and reading.chapters:
        apply_reading(story, reading, review=review)
    if corrections:
        apply_corrections(story, corrections, previous)
    return build_dialogue(story, attribute(story, load_ranker()), previous)


def _from_reading(
    book: Book, corrections: Corrections | None, previous: Sequence[Character], reading: Reading
) -> Dialogue:
    story = story_from_reading(book, reading)
    if corrections and story.people:  # with no cast yet, they wait for the reading
        apply_corrections(story, corrections, previous)
    dialogue = build_dialogue(story, listeners(story, reading), previous)
    cast = [with_plain_aliases(each, reading, book.language) for each in dialogue.characters]
    warnings = dialogue.warnings if cast else [*dialogue.warnings, str(needs_a_reading(book.language))]
    return dialogue.model_copy(update={"characters": cast, "warnings": warnings})
