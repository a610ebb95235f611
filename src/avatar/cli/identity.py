"""`avatar identity`: find USER.md and SOUL.md, and bring back earlier versions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from avatar.cli.options import DEFAULT_USER, BookOption, User, open_book, open_store, open_workspace
from avatar.cli.output import say
from avatar.console import note, printable
from avatar.schemas.errors import AvatarError

if TYPE_CHECKING:
    from avatar.store.users.documents import Document

app = Typer(help="Find SOUL.md and USER.md, list their backups and restore one.", no_args_is_help=True)

Whose = Annotated[str | None, Argument(metavar="[CHARACTER]", help="Whose SOUL.md. Default: everyone's.")]


@app.command()
def paths(character: Whose = None, user: User = DEFAULT_USER, book: BookOption = None) -> None:
    """Print where the files are, to edit them."""
    for file in _files(character, user, book):
        print(printable(str(file.path)))
        if not file.path.exists():
            note(f"This {file.path.name} is not there yet. A chat will write it, or you may.")


@app.command()
def backups(character: Whose = None, user: User = DEFAULT_USER, book: BookOption = None) -> None:
    """List the backups of each file, oldest first."""
    found = [backup for file in _files(character, user, book) for backup in file.backups()]
    for backup in found:
        print(printable(str(backup)))
    if not found:
        note("There are no backups yet. One is made before each change.")


@app.command()
def restore(
    backup: Annotated[str, Argument(metavar="BACKUP", help="Its name or path, from `backups`.")],
    character: Whose = None,
    user: User = DEFAULT_USER,
    book: BookOption = None,
) -> None:
    """Bring a backup back. The file as it stands is backed up first."""
    found = [
        (file, each)
        for file in _files(character, user, book)
        for each in file.backups()
        if backup in (each.name, each.stem) or Path(backup).resolve() == each
    ]
    if not found:
        raise AvatarError(f"There is no backup {backup!r}. `avatar identity backups` lists them.")
    if len(found) > 1:
        raise AvatarError(f"Several characters have a backup {backup!r}. Add the character's name.")
    file, chosen = found[0]
    file.restore(chosen)
    say(f"Restored {file.path}. It applies from the next new conversation.")


def _files(name: str | None, user: str, book: str | None) -> list["Document"]:
    from avatar.memory.soul_file import soul_file, soul_files
    from avatar.memory.user_file import UserFile
    from avatar.schemas.user import Who
    from avatar.story.lookup import find_profiled

    store = open_store(user)
    if name is None:
        return [UserFile(store).file, *soul_files(store, open_book(book).id if book else None)]
    files, character = find_profiled(open_workspace(), name, book)
    return [UserFile(store).file, soul_file(store, Who.of(files.id, character))]
