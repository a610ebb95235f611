"""What a user changes by hand: corrections, and the order of a series. No model is asked anything."""

import pickle
import threading
from collections.abc import Sequence
from typing import Any

from avatar.flows.ingest import plan, run
from avatar.flows.job import Job
from avatar.flows.profile_tasks import pass_on_profiles
from avatar.flows.readings import choose_reading
from avatar.flows.series import books_of, update_series, update_series_of
from avatar.flows.tables import attribute, build_tables
from avatar.schemas.book import Book
from avatar.schemas.corrections import Correction
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.reading import Reading
from avatar.store.book import BookFiles
from avatar.store.corrections import Edit, add_correction, remove_correction
from avatar.store.readings import Readings
from avatar.store.workspace import BOOK_ID, Workspace
from avatar.text.prose import slug

PASSED_OVER = " That name was passed over."

_PREPARED: dict[str, tuple[Reading, bytes, dict[object, Any]]] = {}  # for the book last corrected
_PREPARING = threading.Lock()


def correct(files: BookFiles, correction: Correction) -> None:
    """One that the book cannot take is not kept."""
    files.require("chapters", "dialogues")
    known = files.manifest.steps["dialogues"].warnings
    _apply(files, edit := add_correction(files, correction))
    warnings = files.manifest.steps["dialogues"].warnings
    if skipped := [each for each in warnings if each.endswith(PASSED_OVER) and each not in known]:
        edit.take_back()
        _update(files)
        raise AvatarError(skipped[0].removesuffix(PASSED_OVER))


def undo(files: BookFiles, number: int | None = None) -> Correction:
    correction, edit = remove_correction(files, number)
    _apply(files, edit)
    return correction


def _apply(files: BookFiles, edit: Edit) -> None:
    try:
        _update(files)
    except AvatarError:
        edit.take_back()
        raise


def get_ready(files: BookFiles) -> None:
    """Do beforehand the work that most corrections leave as it is."""
    if not files.manifest.parts:
        job = plan(Workspace(files.root), files.id, {}, until="dialogues", llm="none")
        attribute(job, files.book(), _prepare(job))


def _prepare(job: Job) -> Reading:
    """Gives the job the parse of its text, which is kept pickled because a correction changes it in place."""
    from avatar.extractors.dialogue.parsed_book import ParsedBook, read_story

    key = repr([job.book, job.book.manifest.steps["chapters"].outputs, Readings(job.book).fingerprint])
    with _PREPARING:
        if key not in _PREPARED:
            _PREPARED.clear()
            parsed = read_story(job.book.book()) if job.language == "en" else None
            _PREPARED[key] = Readings(job.book).load(job.anchors), pickle.dumps(parsed), {}
        reading, pickled, weighed = _PREPARED[key]

    def parse(_book: Book) -> ParsedBook:
        story: ParsedBook = pickle.loads(pickled)
        story.weighed = weighed
        return story

    job.parse = parse
    return reading


def _update(files: BookFiles) -> None:
    """The tables, from the reading that is there."""
    if files.manifest.parts:
        update_series(files)
        return
    job = plan(Workspace(files.root), files.id, {}, until="dialogues", llm="none")
    with job.held:
        job.claim(files.id)
        choose_reading(job)
        build_tables(job, _prepare(job)).save()
        pass_on_profiles(job)
    update_series_of(job.workspace, [files.id])


def make_series(workspace: Workspace, name: str, names: Sequence[str], *, replace: bool = False) -> BookFiles:
    """Books may be added at the end of a series. Any other change to one needs `replace`."""
    name = " ".join(name.split())
    if not (slug(name) and name.isprintable()):
        raise AvatarError("A series needs a name with letters or digits in it. Give one.")
    series = workspace.book(name if BOOK_ID.fullmatch(name) else slug(name))
    books = [workspace.find_book(each) for each in names]
    if series.exists and not series.manifest.parts:
        raise AvatarError(f"{name} is the name of a book. Give the series another name.")
    if len({*books}) < max(2, len(books)) or any(book.manifest.parts for book in books):
        raise AvatarError(
            "A series takes two books or more, each once, and no other series. Give them in order."
        )
    if len({book.manifest.language for book in books}) > 1:
        raise AvatarError("The books are in different languages. Give editions in one language.")
    with workspace.alone(f"series {series.id}"):
        before = books_of(series) if series.exists else []
        if books[: len(before)] != before and not replace:
            raise AvatarError(
                f"There is already a series {name}, of {', '.join(each.manifest.title for each in before)}. "
                "Give another name, or ask to replace it.",
                hint="--replace does that.",
            )
        for book in books:
            if not book.is_up_to_date("index"):
                until = "read" if "read" in book.manifest.steps else "index"
                run(plan(workspace, book.id, {}, until=until, llm="none"))
        update_series(series, books, name)
    # Someone who is profiled in one book needs at least what code can measure in the others.
    profiled = series.profiled()
    for part, book in zip(series.manifest.parts, books, strict=True):
        speaks = {each.character_id for each in book.read(Character) if each.lines} - {*book.profiled()}
        if missing := [part.ids[key] for key in profiled if part.ids.get(key) in speaks]:
            run(plan(workspace, book.id, {}, characters=missing, llm="none"))
    return series
