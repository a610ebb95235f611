"""A dry run: the real prompts are counted, and what the model would add to them is estimated."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.profile.portraits import BOOK_SHARE, LEAST_TOKENS, MOST_PORTRAITS, PortraitWriter
from avatar.extractors.reading.notes import make_notes
from avatar.extractors.reading.reader import Reader
from avatar.extractors.reading.scenes import make_scenes
from avatar.flows.characters import chosen
from avatar.flows.ingest import run
from avatar.flows.job import Job
from avatar.flows.profile_tasks import chapters_to_draw
from avatar.flows.readings import is_to_read, origin_for, reading_to_take
from avatar.flows.stages import first_due
from avatar.flows.tables import attribute
from avatar.flows.versions import text_to_use
from avatar.llm.base import Backend
from avatar.schemas.model import Request, Usage, is_capable
from avatar.schemas.reading import Reading
from avatar.store.anchors import Anchors
from avatar.store.old_reading import has_old_notes, old_reading
from avatar.store.readings import Readings
from avatar.text.prose import count_words

# In tokens, as a capable model writes: so many for any piece, and so many for each of its own.
ANSWER, ANSWER_SHARE = 1700, 0.35
MEMORY_GROWTH = 600  # with each piece, until the memory is full
PORTRAIT, BRIEF_NOTES, BRIEF_PORTRAIT = 1800, 80, 250
NOTES_SHARE = 0.5  # of what a character says, where their notes are still to be written


def estimate(job: Job) -> dict[str, Usage]:
    """The model calls that each piece of work still to do would make. Only the download is kept."""
    if first_due(job) is None and not job.reading:
        return {}
    run(replace(job, until="download"))
    if not ((model := job.model) and job.wants("read")):
        return {}
    book, grown = text_to_use(job)
    reading = _reading(job, Anchors(book.text, book.chapters), count_words(book.text))
    reading.chapters.pop(grown, None)
    dialogue = attribute(job, book, reading)
    annotated = AnnotatedBook(book, dialogue, make_scenes(book, dialogue, reading))
    last = min(len(book.chapters), len(book.chapters) if job.through is None else job.through)
    unread = [number for number in range(1, last + 1) if is_to_read(job, reading.chapters.get(number))]
    unread = unread if book.language == "en" or is_capable(model) else []
    costs = {"reading": _reading_cost(model, Reader(book, dialogue, annotated.scenes, model), unread)}
    notes = [note for row in make_notes(annotated, reading) for note in row.notes]
    for character in chosen(job, dialogue.characters, so_far=True) if job.wants("profile") else ():
        writer = PortraitWriter(annotated, notes, character, model)
        usage = costs[f"profile of {character.name}"] = Usage()
        for chapter in chapters_to_draw(job, writer, reading, max(last, *reading.chapters, 0)):
            request, _ = writer.request(chapter)
            said = model.likely_tokens(request.messages[-1].content)
            to_come = max(0, min(NOTES_SHARE * said, 0.9 * writer.room - said)) if unread else 0
            _count(usage, model, request, int(to_come), BRIEF_PORTRAIT if writer.is_brief else PORTRAIT)
    if unread and len(costs) == 1 and job.wants("profile"):  # only the reading will tell who is in the book
        calls = MOST_PORTRAITS * max(1, len(job.characters))
        shown = max(LEAST_TOKENS, BOOK_SHARE * model.likely_tokens(book.text))
        costs["profiles"] = Usage(
            calls=calls, prompt_tokens=int(calls * shown), output_tokens=calls * PORTRAIT
        )
    return costs


def _reading(job: Job, anchors: Anchors, words: int) -> Reading:
    """The one that the run would start from."""
    origin = Readings(job.book).origin if job.book_id else None
    if job.reading == "none" and not (origin and origin.kind == "own"):
        return Reading()
    if origin is None and not job.reading and job.is_known and has_old_notes(job.book):
        is_kept = not job.names_a_model or job.book.manifest.steps["read"].model == (
            job.model and job.model.name
        )
        return Reading({each.chapter: each for each in old_reading(job.book) if is_kept})
    if taken := reading_to_take(job, origin, anchors, words):
        return taken[1]
    return Readings(job.book).load(anchors, origin_for(job)) if origin else Reading()


def _reading_cost(model: Backend, reader: Reader, unread: Sequence[int]) -> Usage:
    usage = Usage()
    for chapter in (reader.book.chapters[number - 1] for number in unread):
        for piece in (pieces := reader.pieces(chapter)):
            request = reader.request(chapter, pieces, piece)
            memory = min(0.85 * reader.memory_tokens, MEMORY_GROWTH * (unread[0] - 1 + usage.calls))
            written = ANSWER + ANSWER_SHARE * model.likely_tokens(request.messages[-1].content)
            _count(usage, model, request, int(memory), BRIEF_NOTES if reader.is_brief else int(written))
    return usage


def _count(usage: Usage, model: Backend, request: Request[Any], more: int, written: int) -> None:
    usage.calls += 1
    usage.prompt_tokens += more + model.likely_tokens(model.as_sent(request.messages, request.schema))
    usage.output_tokens += written + model.likely_thinking
