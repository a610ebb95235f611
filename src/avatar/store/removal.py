"""Takes a book out of a workspace."""

import shutil
from pathlib import Path

from avatar.schemas.errors import AvatarError
from avatar.store import gutenberg
from avatar.store.book import BookFiles, NewerFormatError
from avatar.store.index import remove_indexes
from avatar.store.users.database import Database
from avatar.store.users.folders import folder_name
from avatar.store.workspace import Workspace

_TURNS = "SELECT turns.id FROM turns JOIN conversations ON conversations.id = conversation WHERE book = ?"
_ROWS_OF_A_BOOK = [
    f"turn_terms WHERE rowid IN ({_TURNS})",
    f"impressions WHERE turn IN ({_TURNS})",
    f"vectors WHERE turn IN ({_TURNS})",
    f"turns WHERE id IN ({_TURNS})",
    "memory_terms WHERE rowid IN (SELECT id FROM memories WHERE book = ?)",
    *(
        f"{table} WHERE book = ?"
        for table in ("memories", "conversations", "moods", "souls", "places", "progress")
    ),
]


def remove_book(files: BookFiles, *, keep_yours: bool) -> None:
    """`keep_yours` spares what people made: corrections, progress, conversations and memories."""
    workspace = Workspace(files.root)
    if series := workspace.series_with([files.id]):
        raise AvatarError(
            f"{files.id} is a book of the series {series[0].id}. Remove or reorder the series first."
        )
    with workspace.alone(f"book {files.id}"):
        remove_indexes(files)
        if not keep_yours:
            files.corrections.unlink(missing_ok=True)
            for database in workspace.users.glob("*/user.sqlite"):
                _forget(database, files.id)
        _remove_source(workspace, files)
        # The manifest goes last, so that a removal that was stopped can be run again.
        for folder in (files.profiles, files.answers, files.evaluations, files.folder):
            _delete(folder)


def _remove_source(workspace: Workspace, files: BookFiles) -> None:
    """Only our own copy, and only if no other book is made from it."""
    try:
        source = files.manifest.source
    except NewerFormatError:
        raise
    except AvatarError:
        return
    others = [each for each in workspace.readable_books() if each != files and each.manifest.source == source]
    workspace.note_source(source, others[0].id if others else None)
    copy = Path(source) if Path(source).is_absolute() else gutenberg.cached_path(source, workspace.raw)
    is_ours = not Path(source).is_absolute() or Path(source).is_relative_to(workspace.raw / "uploads")
    if copy and is_ours and not others:
        copy.unlink(missing_ok=True)


def _forget(path: Path, book: str) -> None:
    database = Database(path)
    with database.transaction():
        for rows in _ROWS_OF_A_BOOK:
            database.write(f"DELETE FROM {rows}", book)
    _delete(path.parent / "souls" / folder_name(book))


def _delete(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    elif folder.is_dir():
        shutil.rmtree(folder)
