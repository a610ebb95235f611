"""The functions of the public API."""

import os
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from avatar.llm.select import select_model
from avatar.runtime.persona import Persona
from avatar.schemas.errors import AvatarError
from avatar.store.workspace import Workspace
from avatar.story.lookup import find_profiled
from avatar.story.position import Bookmark

if TYPE_CHECKING:
    from avatar.inspection.frames import BookTables

Place = str | os.PathLike[str]


def ingest(
    source: int | Place,
    *,
    id: str | None = None,
    characters: Sequence[str] = (),
    until: str = "arc",
    through: int | None = None,
    llm: str | None = None,
    heading: str | None = None,
    home: Place | None = None,
) -> str:
    """Run the pipeline on a Gutenberg number, a URL or a file, as `avatar ingest` does.

    Returns the book's id, which is empty if `until` stops a new book at the download.
    """
    from avatar.flows.ingest import plan, run

    names = [characters] if isinstance(characters, str) else list(characters)
    wishes = {"characters": names, "through": through, "llm": llm}
    job = plan(Workspace.at(home), source, {"heading": heading}, book_id=id, until=until, **wishes)
    return run(job).book_id or ""


def load(
    character: str,
    *,
    book: str | None = None,
    at: int | str | None = None,
    user: str = "default",
    llm: str | None = None,
    off: Collection[str] = (),
    home: Place | None = None,
) -> Persona:
    """A profiled character: at `at`, else at the user's saved progress, else at the end."""
    files, found = find_profiled(Workspace.at(home), character, book and str(book))
    bookmark = Bookmark(files, user)
    return Persona(bookmark, found.character_id, select_model(llm), bookmark.position(at), off)


def load_book(book: int | str | None = None, *, home: Place | None = None) -> "BookTables":
    """A book's tables as DataFrames, whatever the position. With no name, the workspace's only book."""
    from avatar.inspection.frames import BookTables

    workspace = Workspace.at(home)
    if book is not None:
        return BookTables(workspace.find_book(str(book)))
    books = workspace.books()
    if not books:
        raise workspace.empty()
    if len(books) > 1:
        raise AvatarError(f"There are several books. Name one of: {', '.join(each.id for each in books)}.")
    return BookTables(books[0])
