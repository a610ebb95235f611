"""Which reading a book uses: a file that is given, its own, or the one that ships for it."""

from contextlib import suppress

from avatar.console import note
from avatar.flows.job import Job
from avatar.schemas.errors import AvatarError
from avatar.schemas.model import is_capable
from avatar.schemas.reading import ChapterReading, Reading
from avatar.schemas.record import Span
from avatar.store.anchors import Anchors
from avatar.store.old_reading import has_old_notes, old_reading
from avatar.store.reading_file import ReadingFile, open_reading, shipped_readings
from avatar.store.readings import Origin, Readings


def may_change_reading(job: Job) -> bool:
    is_first = _takes_shipped(job, Readings(job.book).origin)
    words = job.book.manifest.steps["chapters"].counts["words"]
    return bool(job.reading or (is_first and shipped_readings(words)))


def choose_reading(job: Job) -> None:
    """Nothing changes if a file is refused."""
    store = Readings(job.book)
    if store.origin is None and has_old_notes(job.book) and job.book.is_up_to_date("read"):
        origin = Origin(kind="format 2", model=job.book.manifest.steps["read"].model)
        store.save(origin, job.anchors, *old_reading(job.book))
    if job.reading == "none":
        # With a model, the reading in use stays until that has read a chapter.
        if not (store.origin and (store.origin.kind == "own" or (job.model and job.wants("read")))):
            store.use(_own(job))
    elif taken := reading_to_take(
        job, store.origin, job.anchors, job.book.manifest.steps["chapters"].counts["words"]
    ):
        origin, reading = taken
        store.save(origin, job.anchors, *reading.records)
        note(f"Using a reading of {job.book_id} that {origin.model} made")


def reading_to_take(
    job: Job, in_use: Origin | None, anchors: Anchors, words: int
) -> tuple[Origin, Reading] | None:
    """The file that is named, else the shipped one for a book that has no reading yet."""

    def fitted(file: ReadingFile) -> tuple[Origin, Reading] | None:
        origin = Origin(kind="given", model=file.header.model, digest=file.digest)
        return None if origin == in_use else (origin, file.fitted(anchors))

    if job.reading_file:
        return fitted(open_reading(job.reading_file))
    if job.reading == "shelf" or _takes_shipped(job, in_use):
        for shipped in shipped_readings(words):
            with suppress(AvatarError):
                return fitted(shipped)
    if job.reading == "shelf":
        raise AvatarError("No reading ships with Avatar for this text. Leave out --reading.")
    return None


def _takes_shipped(job: Job, in_use: Origin | None) -> bool:
    """Not in place of what a model has made, which in format 1 is only profiles."""
    steps = job.book.manifest.steps if job.is_known else {}
    is_made = any(step.model for name, step in steps.items() if name.startswith("profile:"))
    return in_use is None and job.wants("read") and not is_made


def origin_for(job: Job) -> Origin:
    """What the job's model adds to. One that is asked for by name reads anew, unless a reading was given."""
    store, own = Readings(job.book), _own(job)
    if (origin := store.origin) is None or (job.reading == "none" and origin.kind != "own"):
        return own
    is_asked_for = job.names_a_model or not origin.model
    if not (own.model and is_asked_for) or origin.kind == "given" or origin.model == own.model:
        return origin
    old = Origin(kind="format 2", model=own.model)
    return old if store.has(old) and not store.has(own) and job.reading != "none" else own


def _own(job: Job) -> Origin:
    return Origin(kind="own", model=job.model.name if job.model else None)


def is_to_read(job: Job, read: ChapterReading[Span] | None) -> bool:
    return read is None or (read.is_brief and redoes_brief(job))


def redoes_brief(job: Job) -> bool:
    """A capable model does again what a small one did. A saved choice does so only in its own reading."""
    if job.model is None or not is_capable(job.model):
        return False
    return job.names_a_model or (job.is_known and origin_for(job).model == job.model.name)
