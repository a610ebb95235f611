"""Takes a book out of a workspace, and finds again what was kept of it."""

import heapq
import re
import shutil
from pathlib import Path

from avatar.files import replace_file
from avatar.memory.editing import erase_book
from avatar.schemas.book import Book
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import Manifest
from avatar.store import gutenberg
from avatar.store.book import BookFiles, NewerFormatError, digest
from avatar.store.index import remove_indexes
from avatar.store.users import UserStore
from avatar.store.users.folders import folder_name
from avatar.store.workspace import BOOK_ID, Workspace

ORIGIN = "removed.txt"  # among the kept answers: hashes of the source's name and content, then some shingles
KEPT_SHINGLES, LEAST_FOUND = 200, 0.7


def remove_book(files: BookFiles, *, keep_yours: bool) -> None:
    """`keep_yours` spares what people made or paid for: corrections, conversations and model answers."""
    workspace = Workspace(files.root)
    if series := workspace.series_with([files.id]):
        raise AvatarError(
            f"{files.id} is a book of the series {series[0].id}. Remove or reorder the series first."
        )
    with workspace.alone(f"book {files.id}"):
        manifest = _manifest(files)
        remove_indexes(files)
        if keep_yours:
            origin = [digest(manifest.source), manifest.source_hash, *_shingles(files)] if manifest else []
            replace_file(files.answers / ORIGIN, "".join(f"{each}\n" for each in origin))
        else:
            _delete_yours(workspace, files)
        if manifest:
            _remove_source(workspace, files, manifest.source)
        # The manifest goes last, so that a removal that was stopped can be run again.
        for folder in (files.profiles, files.folder):
            _delete(folder)


def removed_book(workspace: Workspace, name: str) -> BookFiles | None:
    """The book of this id, if only what was the user's is left of it."""
    files = workspace.book(name) if BOOK_ID.fullmatch(name) else None
    return files if files and not files.exists and files.answers.is_dir() else None


def former_id(workspace: Workspace, source: str, source_hash: str, book: Book) -> str | None:
    """The id under which things were kept when this book was removed. It may have grown since."""
    from avatar.extractors.versions import Version

    text = Version(book)
    for path in sorted(workspace.root.glob(f"data/answers/*/{ORIGIN}")):
        lines = path.read_text("utf-8", "replace").split()
        kept = [int(each) for each in lines[2:] if re.fullmatch("[0-9]{1,19}", each)]
        found = len(text.chapters_with(kept))
        is_same = found >= LEAST_FOUND * len(kept) if kept else digest(source) in lines
        if (is_same or source_hash in lines) and removed_book(workspace, path.parent.name):
            return path.parent.name
    return None


def _shingles(files: BookFiles) -> list[int]:
    from avatar.extractors.versions import Version

    every = (
        Version(files.book()).shingles if files.is_up_to_date("chapters") and not files.manifest.parts else []
    )
    return heapq.nsmallest(KEPT_SHINGLES, (each for chapter in every for each in chapter.tolist()))


def _manifest(files: BookFiles) -> Manifest | None:
    try:
        return files.manifest
    except NewerFormatError:
        raise
    except AvatarError:
        return None


def _delete_yours(workspace: Workspace, files: BookFiles) -> None:
    for store in UserStore.everyone(workspace.users):
        _delete(store.folder / "souls" / folder_name(files.id))
        erase_book(store, files.id)
    files.corrections.unlink(missing_ok=True)
    for folder in (files.evaluations, files.answers):
        _delete(folder)


def _remove_source(workspace: Workspace, files: BookFiles, source: str) -> None:
    """Only our own copy, and only if no other book is made from it."""
    others = [each for each in workspace.readable_books() if each != files and each.manifest.source == source]
    workspace.note_source(source, others[0].id if others else None)
    copy = Path(source) if Path(source).is_absolute() else gutenberg.cached_path(source, workspace.raw)
    is_ours = not Path(source).is_absolute() or Path(source).is_relative_to(workspace.raw / "uploads")
    if copy and is_ours and not others:
        copy.unlink(missing_ok=True)


def _delete(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    elif folder.is_dir():
        shutil.rmtree(folder)
