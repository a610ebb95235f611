"""A capable model's verdicts on doubtful headings. They are kept with the book, and never asked for twice."""

from contextlib import suppress

from avatar.console import note
from avatar.flows.job import Job
from avatar.flows.sources import read_source, split_source
from avatar.schemas.book import Book, Verdict
from avatar.schemas.errors import AvatarError
from avatar.schemas.model import is_capable
from avatar.store.anchors import Anchors
from avatar.store.headings import save_verdicts, saved_verdicts
from avatar.store.reading_file import open_reading, shipped_readings
from avatar.store.readings import Readings
from avatar.text.prose import count_words


def judged(job: Job, *, asking: bool = True) -> Book:
    """The source, divided as the verdicts say. Without `asking`, only those that are kept count."""
    from avatar.extractors.edition import read_book

    book, source_hash = split_source(job)
    if job.settings.heading is None and (
        verdicts := verdicts_for(job, book, source_hash) if asking else saved_verdicts(job.book)
    ):
        return read_book(*read_source(job), language=book.language, verdicts=verdicts)
    return book


def verdicts_for(job: Job, book: Book, source_hash: str) -> dict[str, Verdict]:
    """Positions and readings rest on the chapters, so only a new book or new text is judged."""
    from avatar.extractors.edition.judging import judge

    saved = saved_verdicts(job.book)
    lines = [each for each in book.candidates if each.key not in saved]
    has_grown = bool(saved) and job.is_known and job.book.manifest.source_hash != source_hash
    is_new = not (job.is_known or saved or Readings(job.book).origin)
    if is_new and job.reading_file:  # it rests on the chapters that its model chose
        given = open_reading(job.reading_file).header.headings
        if saved := {each.key: given[each.key] for each in lines if each.key in given}:
            save_verdicts(job.book, saved)
    elif lines and ((has_grown or is_new) and _can_judge(job) or is_undivided(job)) and not _is_shipped(book):
        assert job.model
        note(f"Asking {job.model.name} which lines head the chapters of {job.book_id}")
        if verdicts := judge(job.model, book.title, lines):
            saved |= verdicts
            save_verdicts(job.book, saved)
        else:
            note("Its answer was of no use, so the rules divide the book")
    return saved


def is_undivided(job: Job) -> bool:
    """Whether rules left the book in one piece, unread, and a model may now do better."""
    counts = job.book.manifest.steps["chapters"].counts if job.book.is_up_to_date("chapters") else {}
    if counts.get("chapters") != 1 or not counts.get("doubtful_lines") or saved_verdicts(job.book):
        return False
    return Readings(job.book).origin is None and _can_judge(job)


def _can_judge(job: Job) -> bool:
    is_wanted = job.reading in (None, "none") and (job.names_a_model or job.wants("read"))
    return is_wanted and job.model is not None and is_capable(job.model)


def _is_shipped(book: Book) -> bool:
    """A shipped reading is anchored in the chapters that the rules find."""
    for reading in shipped_readings(count_words(book.text)):
        with suppress(AvatarError):
            return bool(reading.fitted(Anchors(book.text, book.chapters)))
    return False
