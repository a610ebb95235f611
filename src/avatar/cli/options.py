"""Arguments and options that several commands share, and the opening of what they name."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from avatar.store.book import BookFiles
    from avatar.store.users import UserStore
    from avatar.store.workspace import Workspace

BookArgument = Annotated[str, Argument(metavar="BOOK", help="A book's id, number, or words of its title.")]
CharacterArgument = Annotated[str, Argument(metavar="CHARACTER", help="Any unambiguous name or alias.")]
BookOption = Annotated[
    str | None, Option("--book", metavar="ID", help="The book, if the name is in several.")
]
At = Annotated[
    str | None,
    Option(
        "--at",
        metavar="PLACE",
        help="Chapter N, a heading, 40% or the last words read. Default: your progress.",
    ),
]
User = Annotated[
    str, Option("--user", metavar="NAME", envvar="AVATAR_USER", help="Whose progress and memories.")
]
Llm = Annotated[
    str | None,
    Option(
        "--llm",
        metavar="MODEL",
        help="One that `avatar models` lists, or none. Default: AVATAR_LLM, the saved choice, or local.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

DEFAULT_USER = "default"


def open_workspace() -> "Workspace":
    from avatar.store.workspace import Workspace

    return Workspace.at()


def open_book(book: str) -> "BookFiles":
    return open_workspace().find_book(book)


def open_store(user: str) -> "UserStore":
    from avatar.store.users import UserStore

    return UserStore(open_workspace().users, user)
