"""Commands that find books to read: `find` and `shelf`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from avatar.cli.options import open_workspace
from avatar.cli.output import table
from avatar.console import note
from avatar.schemas.errors import AvatarError

if TYPE_CHECKING:
    from avatar.store.catalogue import Listing
    from avatar.store.workspace import Workspace

Limit = Annotated[int, Option(min=1, metavar="N", help="The most books to take from the catalogue.")]
DEFAULT_LIMIT = 20


def find(
    words: Annotated[list[str], Argument(help="Of a title, an author, a subject or a bookshelf.")],
    limit: Limit = DEFAULT_LIMIT,
) -> None:
    """Search Gutenberg's catalogue for English books."""
    found = first_listings(open_workspace(), " ".join(words), limit)
    table(["number", "title", "author"], [(each.number, each.title, each.authors) for each in found])
    note(f"Next: avatar ingest {found[0].number}")


def first_listings(workspace: "Workspace", words: str, limit: int) -> list["Listing"]:
    from avatar.store.catalogue import find_listings

    found = find_listings(words, workspace.raw)
    if not found:
        raise AvatarError(f"No English book in the catalogue fits {words!r}. Try fewer words.")
    if len(found) > limit:
        note(f"These are the first {limit} of {len(found):,}. --limit takes more.")
    return found[:limit]


def shelf() -> None:
    """List the characters that `avatar ingest --shelf KEY` knows."""
    from avatar.store.shelf import read_shelf

    rows = [(key, each.character, each.book, each.title) for key, each in read_shelf().items()]
    table(["key", "character", "book", "title"], rows)
