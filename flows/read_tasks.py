"""The `read` stage: the model reads the chapters that the book's reading lacks."""

import time
from typing import TYPE_CHECKING

from avatar.console import note, progress
from avatar.flows.job import Job
from avatar.flows.profile_tasks import profile_for_now
from avatar.flows.readings import is_to_read, origin_for, redoes_brief
from avatar.flows.tables import build_tables, put_notes
from avatar.llm.base import Backend
from avatar.llm.cache import CachedModel
from avatar.schemas.errors import AvatarError
from avatar.schemas.reading import Reading
from avatar.store.readings import Origin, Readings
from avatar.text.prose import listed

if TYPE_CHECKING:
    from avatar.extractors.reading.reader import Reader

SECONDS_BETWEEN_SAVES = 60  # of the tables. Each chapter's reading is saved at once.
WORK_PER_SAVE = 15  # times as long as the last save took, so that a huge book does not spend its time saving
LONG_WAIT = 600  # seconds


def read_due(job: Job) -> bool:
    if not job.book.is_up_to_date("read"):
        return True
    if not job.model:
        return False
    counts, last = job.book.manifest.steps["read"].counts, job.last_to_read
    redoes = 0 < counts["first_brief"] <= last and redoes_brief(job)
    is_anew = last > 0 and origin_for(job) != Readings(job.book).origin
    return bool(counts["read_through"] < last or counts["under_way"] or redoes or is_anew)


def read(job: Job) -> None:
    store, origin = Readings(job.book), origin_for(job)
    reading = store.load(job.anchors, origin)
    wanted = [n for n in range(1, job.last_to_read + 1) if is_to_read(job, reading.chapters.get(n))]
    before = store.fingerprint
    if job.model and wanted:
        _read_chapters(job, job.model, origin, reading, wanted)
    if reading.chapters:
        store.use(origin)
    reading = store.load(job.anchors)
    if store.fingerprint != before:
        build_tables(job, reading).save()
    else:
        put_notes(job, revision := job.revise(), reading)
        revision.save()


def _read_chapters(job: Job, model: Backend, origin: Origin, reading: Reading, wanted: list[int]) -> None:
    from avatar.extractors.reading.reader import Reader

    annotated, store = job.annotated, Readings(job.book)
    reader = Reader(
        annotated.book, annotated.dialogue, annotated.scenes, CachedModel(model, job.book.answers)
    )
    if not job.book.is_up_to_date("read"):
        put_notes(job, revision := job.revise(), store.load(job.anchors), under_way=True)
        revision.save()
    profile_for_now(job)
    _announce(job, model, reader, wanted)
    next_save, refused = time.monotonic() + SECONDS_BETWEEN_SAVES, dict[int, Exception]()
    with progress(f"Reading {job.book_id}", len(wanted)) as advance:
        for chapter, read in reader.read(wanted, reading.chapters):
            if isinstance(read, Exception):
                refused[chapter] = read
            else:
                store.save(origin, job.anchors, read)
                reading.chapters[chapter] = read
                if (began := time.monotonic()) >= next_save and chapter != wanted[-1]:
                    build_tables(job, reading, under_way=True).save()
                    profile_for_now(job)
                    next_save = time.monotonic() + max(
                        SECONDS_BETWEEN_SAVES, WORK_PER_SAVE * (time.monotonic() - began)
                    )
            advance()
    if refused:
        chapters = f"chapter{'s' * (len(refused) > 1)} {listed([str(each) for each in refused])}"
        first = refused[min(refused)]
        cause = first.message if isinstance(first, AvatarError) else first
        job.failures.append(f"The model did not read {chapters} of {job.book_id}: {cause}")


def _announce(job: Job, model: Backend, reader: "Reader", wanted: list[int]) -> None:
    note(f"Reading {job.book_id} with {model.name}. You can chat meanwhile, or stop and resume.")
    chapters = [reader.book.chapters[number - 1] for number in wanted]
    tokens = sum(model.likely_tokens(reader.book.text[each.start : each.end]) for each in chapters)
    if model.reading_speed and (seconds := tokens / model.reading_speed) >= LONG_WAIT:
        note(
            f"On two CPU cores, that takes about {seconds / 60:.0f} minutes. Quicker and better: someone "
            "else's reading (--reading FILE), or a hosted model (--llm). --through N reads only N chapters."
        )
    elif reader.is_brief and not model.reading_speed:
        note("With a budget so small it takes only brief notes. AVATAR_CONTEXT_TOKENS sets a larger one.")
