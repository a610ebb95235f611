"""Orders books into a series, and keeps it in step with them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from avatar.files import sweep_drafts
from avatar.flows.characters import chosen
from avatar.flows.job import Job
from avatar.schemas.dialogue import Character
from avatar.store.book import BookFiles
from avatar.store.workspace import Workspace


def books_of(series: BookFiles) -> list[BookFiles]:
    return [BookFiles(series.root, part.book) for part in series.manifest.parts]


def update_series(series: BookFiles, books: Sequence[BookFiles] = (), title: str = "") -> None:
    """If any of its books has changed. `books` gives it others, and `title` a name."""
    from avatar.flows.series_tables import series_fingerprint, write_series

    workspace, books = Workspace(series.root), books or books_of(series)
    with ExitStack() as held:
        for book_id in sorted(
            each.id for each in (series, *books)
        ):  # in one order, or two runs could deadlock
            held.enter_context(workspace.alone(f"book {book_id}"))
        is_whole = all(
            series.is_up_to_date(step) for step in ("chapters", "dialogues", "index", "read", "arc")
        )
        if not is_whole or series.manifest.source_hash != series_fingerprint(series, books):
            for folder in (series.folder, series.profiles):
                sweep_drafts(folder)
            write_series(series, books, title or series.manifest.title)


def update_series_of(workspace: Workspace, book_ids: Collection[str | None]) -> None:
    """Those whose books are all ready."""
    for series in workspace.series_with(book_ids):
        if all(book.is_up_to_date("index") for book in books_of(series)):
            update_series(series)


def jobs_for_books(job: Job) -> Iterator[Job]:
    """What a job on a series asks of each of its books."""
    series, through = job.book, job.through
    wanted = chosen(job, series.read(Character)) if job.wants("profile") else []
    for part, book in zip(series.manifest.parts, books_of(series), strict=True):
        ids = [part.ids[each.character_id] for each in wanted if each.character_id in part.ids]
        until = "read" if job.wants("profile") and not ids else job.until
        local = None if through is None else max(0, through)
        yield replace(
            job,
            source=book.manifest.source,
            book_id=book.id,
            is_found_by_source=False,
            characters=ids,
            until=until,
            through=local,
        )
        through = None if through is None else through - part.chapters
