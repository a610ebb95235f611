"""The download stage, and which book a source belongs to."""

import itertools
import time
from pathlib import Path

import avatar.sample
from avatar.console import note, warn
from avatar.files import replace_file
from avatar.flows.job import Job
from avatar.flows.removal import former_id
from avatar.schemas.book import Book
from avatar.schemas.errors import AvatarError, DownloadError
from avatar.store import gutenberg
from avatar.store.book import digest
from avatar.store.transfer import web_address
from avatar.store.workspace import BOOK_ID, Workspace
from avatar.text.prose import slug

LARGEST_FILE = 200_000_000
PAUSE = 2.0  # seconds


def resolve(workspace: Workspace, source: str, book_id: str | None) -> tuple[str, str | None]:
    """The source in its one spelling, and the id of its book if it has been ingested before."""
    source = source.strip()
    path = Path(source).expanduser()
    if BOOK_ID.fullmatch(source) and workspace.book(source).exists and not path.is_file():
        return workspace.book(source).manifest.source, book_id or source  # even a title such as 1805
    if (number := gutenberg.book_number(source)) is not None:
        source = str(number)
    elif path.is_file():
        source = str(path.resolve())
    elif source == "sample":
        source = str(Path(avatar.sample.__path__[0], "sample.txt").resolve())
    elif not source.lower().startswith(("http://", "https://")):
        fault = "is a folder" if source and path.is_dir() else "is not a file"
        raise AvatarError(
            f"{source!r} {fault}. Give a Gutenberg number, a URL, or a text, HTML or EPUB file."
        )
    if book_id is not None:
        return source, workspace.book(book_id).id
    known = workspace.book_from(source)
    # After a kill, the text may be this source's while the manifest still names the one before.
    is_its = known and (known.manifest.source == source or not known.is_up_to_date("chapters"))
    return source, known.id if known and is_its else None


def source_file(job: Job) -> Path | None:
    """The source on disk, if it is there."""
    path = Path(job.source)
    if path.is_absolute():
        return path if path.is_file() else None
    return gutenberg.cached_path(job.source, job.workspace.raw)


def read_source(job: Job) -> tuple[bytes, str]:
    """The source's content and file name."""
    path = source_file(job)
    if path is None:
        raise AvatarError(
            f"{job.source} is no longer there.",
            hint=f"Ingest its new path with --id {job.book_id}.",
            path=Path(job.source),
        )
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise AvatarError(
                f"{path} is far larger than any novel. Check that it is the right file.", path=path
            )
        return path.read_bytes(), path.name
    except OSError as error:
        raise AvatarError(
            f"Cannot read {path}: {error.strerror}. Check its permissions.", path=path
        ) from error


def split_source(job: Job) -> tuple[Book, str]:
    """The book and its source's hash. The job keeps them, so that checking a file first costs nothing."""
    from avatar.extractors.edition import read_book

    if job.parsed is None:
        content, name = read_source(job)
        job.parsed = read_book(content, name, job.settings.heading, job.settings.language), digest(content)
    return job.parsed


def download_due(job: Job) -> bool:
    return not Path(job.source).is_absolute() and source_file(job) is None


def download(job: Job, *, again: bool = False) -> None:
    with job.workspace.alone("downloads", quietly=True):
        _pause(job.workspace.raw / ".last-download")
        note(f"Downloading {job.source}")
        try:
            gutenberg.fetch(job.source, job.workspace.raw, again=again)
        finally:
            if job.is_one_of_many:
                replace_file(job.workspace.raw / ".last-download", "")


def refresh(job: Job) -> None:
    """A serial grows at its address. Gutenberg's books do not, and are known by number."""
    if web_address(job.source) and source_file(job):
        try:
            download(job, again=True)
        except DownloadError as error:
            warn(f"{error} The earlier download is used.")


def _pause(stamp: Path) -> None:
    """Gutenberg's robot policy asks for one download at a time, with a pause between."""
    if stamp.is_file():
        time.sleep(min(PAUSE, max(0.0, stamp.stat().st_mtime + PAUSE - time.time())))


def new_id(job: Job, text: Book, source_hash: str) -> str:
    """A slug of the title. Another book or edition that already has it keeps it."""
    if former := former_id(job.workspace, job.source, source_hash, text):
        return former
    stem = slug(text.title) or f"book-{source_hash[:8]}"
    for number in itertools.count(1):
        book = job.workspace.book(stem if number == 1 else f"{stem}-{number}")
        if not book.exists or book.manifest.source_hash == source_hash:
            break
    if number > 1:
        note(f"Another text has the id {stem}, so this one is {book.id}. Give --id to choose.")
    return book.id
