"""What a user changes by hand: corrections, and the order of a series. No model is asked anything."""

from collections.abc import Sequence

from avatar.flows.ingest import plan, run
from avatar.flows.series import books_of, update_series
from avatar.schemas.corrections import Correction
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles
from avatar.store.corrections import Edit, add_correction, remove_correction
from avatar.store.workspace import Workspace

PASSED_OVER = " That name was passed over."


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


def _update(files: BookFiles, at_least: str = "dialogues") -> None:
    """The stages up to `read` that have been run before, from the reading that is there."""
    if files.manifest.parts:
        update_series(files)
        return
    until = next((stage for stage in ("read", "index") if stage in files.manifest.steps), at_least)
    run(plan(Workspace(files.root), files.id, {}, until=until, llm="none"))


def make_series(workspace: Workspace, name: str, names: Sequence[str], *, replace: bool = False) -> BookFiles:
    """Books may be added at the end of a series. Any other change to one needs `replace`."""
    series, books = workspace.book(name), [workspace.find_book(each) for each in names]
    if series.exists and not series.manifest.parts:
        raise AvatarError(f"{name} is the id of a book. Give the series another name.")
    if len({*books}) < max(2, len(books)) or any(book.manifest.parts for book in books):
        raise AvatarError(
            "A series takes two books or more, each once, and no other series. Give them in order."
        )
    if len({book.manifest.language for book in books}) > 1:
        raise AvatarError("The books are in different languages. Give editions in one language.")
    if len({book.manifest.embedding_model for book in books}) > 1:
        raise AvatarError(
            "The books have different embedding models.", hint="Ingest them with one --embedding-model."
        )
    with workspace.alone(f"series {series.id}"):
        before = books_of(series) if series.exists else []
        if books[: len(before)] != before and not replace:
            raise AvatarError(
                f"There is already a series {series.id}, of {', '.join(each.id for each in before)}.",
                hint="Give another name, or ask to replace it (--replace).",
            )
        for book in books:
            if not book.is_up_to_date("index"):
                _update(book, "index")
        update_series(series, books)
    # Someone who is profiled in one book needs at least what code can measure in the others.
    profiled = series.profiled()
    for part, book in zip(series.manifest.parts, books, strict=True):
        speaks = {each.character_id for each in book.read(Character) if each.lines} - {*book.profiled()}
        if missing := [part.ids[key] for key in profiled if part.ids.get(key) in speaks]:
            run(plan(workspace, book.id, {}, characters=missing, llm="none"))
    return series
