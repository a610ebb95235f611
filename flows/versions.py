"""Which stored book a text is a version of, and what follows it when it grows."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from avatar.console import note, warn
from avatar.flows.headings import judged
from avatar.flows.job import Job
from avatar.flows.sources import source_file, split_source
from avatar.schemas.book import Book
from avatar.schemas.errors import AvatarError
from avatar.store import gutenberg
from avatar.store.anchors import Anchors
from avatar.store.book import BookFiles
from avatar.store.corrections import renumbered
from avatar.store.readings import Readings
from avatar.store.revision import Revision
from avatar.text.letters import letters_of

if TYPE_CHECKING:
    from avatar.extractors.versions import Comparison, Relation


def find_version(job: Job) -> str | None:
    """The id of the stored book that a new source continues, repeats or is an earlier part of."""
    from avatar.extractors.versions import Version

    new, found = Version(split_source(job)[0]), []
    for files in job.workspace.books():
        with suppress(AvatarError, OSError, UnicodeError):  # a damaged book is no match
            if not files.manifest.parts and new.may_hold(files.book()) and files.is_up_to_date("chapters"):
                trial = replace(job, book_id=files.id)
                trial.parsed = job.parsed if trial.settings == job.settings else None
                change, relation = compare(trial)
                if relation in ("same", "grown", "older"):
                    found.append((relation == "same", len(change.places), change.old.length, files.id))
    return max(found, key=lambda each: each[:3])[3] if found else None


def compare(job: Job) -> tuple["Comparison", "Relation"]:
    """The job's source with its stored book."""
    from avatar.extractors.versions import Comparison, Version

    old, new = job.book.book(), judged(job, asking=False)
    titles = _own_title(job, old, job.book.manifest.source), _own_title(job, new, job.source)
    change = Comparison(Version(old), Version(new))
    return change, change.relation(is_retitled=all(titles) and titles[0] != titles[1])


def is_new_text(job: Job) -> bool:
    """Whether the source has changed, and there is a stored text to lose."""
    return (
        job.is_known
        and job.book.is_up_to_date("chapters")
        and job.book.manifest.source_hash != split_source(job)[1]
    )


def text_to_use(job: Job) -> tuple[Book, int]:
    """For a dry run: the text that the book would have, and the chapter that has grown, or 0."""
    if job.book_id is None and (known := find_version(job)):
        job.book_id, job.parsed = known, None
    change, relation = compare(job) if is_new_text(job) else (None, "same")
    if relation == "other" and job.is_found_by_source:
        job.let_go()
        return text_to_use(job)
    if relation in ("older", "partial", "other"):
        explain_keeping(job, relation)
        return job.book.book(), 0
    if change and change.has_grown and change.lengthened:
        return change.new.book, change.places[change.lengthened]
    return split_source(job)[0], 0


def title_for(job: Job, book: Book) -> str:
    """A file's new name is no new title."""
    return job.book.manifest.title if job.is_known and not _own_title(job, book, job.source) else book.title


def _own_title(job: Job, book: Book, source: str) -> str:
    """Its letters, unless it is only the file's name."""
    path = gutenberg.cached_path(source, job.workspace.raw) or Path(source)
    return "" if letters_of(book.title) == letters_of(path.stem) else letters_of(book.title)


def explain_keeping(job: Job, relation: str) -> None:
    """Why the stored text stays. It is an error to have asked, with --id, for a text that would lose it."""
    key = job.book_id
    fault = {"older": "is a shorter version of", "partial": "lacks chapters of"}.get(relation, "is not")
    error = AvatarError(
        f"{job.source} {fault} the book {key}, which stays as it is.",
        hint="To use it even so, give it a new --id; "
        f"or run `avatar remove {key}`, which keeps what is yours, and ingest it with --id {key}.",
        path=source_file(job),
    )
    if relation != "older" and job.source != job.book.manifest.source:
        raise error
    warn(str(error))


def carry_over(files: BookFiles, change: "Comparison", revision: Revision) -> None:
    """Corrections follow their chapters, and a last chapter that grew is to be read again."""
    old, before, now = change.old.book, len(change.old.letters), len(change.new.letters)
    if text := renumbered(files, change.numbers):
        revision.contents[files.corrections] = text
    if change.has_grown:
        more = (
            f"it now has {now:,} chapters, not {before:,}" if now != before else "its last chapter is longer"
        )
        note(f"This is {files.id}, and {more}. What was read stays.")
        if change.lengthened:
            Readings(files).mark_grown(Anchors(old.text, old.chapters), change.lengthened)
