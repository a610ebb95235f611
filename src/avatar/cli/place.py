"""Keeps the ending from a reader at a terminal."""

import sys
from functools import partial
from typing import TYPE_CHECKING

from typer import Abort, Context

from avatar.console import note, printable, warn
from avatar.schemas.errors import AvatarError
from avatar.story.asking import ask_for_place

if TYPE_CHECKING:
    from avatar.store.book import BookFiles
    from avatar.story.marks import Mark
    from avatar.story.position import Bookmark

SERVERS = ("serve", "mcp", "web")  # their readers are not at this terminal


def ask_when_unknown(context: Context) -> None:
    """Runs before every command, so that none can forget to ask."""
    if context.invoked_subcommand not in SERVERS and _has_reader():
        context.call_on_close(partial(ask_for_place.reset, ask_for_place.set(_ask_place)))


def confirm_whole_book(files: "BookFiles", user: str) -> None:
    """Before showing what cannot stop at a position."""
    from avatar.story.position import Bookmark

    if not (sys.stdout.isatty() and files.is_up_to_date("chapters")):
        return
    bookmark = Bookmark(files, user)
    read, end = bookmark.mark(None).position, len(bookmark.chapters)
    question = f"This shows all {end} chapters, and you have read {read}. Go on? (y/N) "
    if read < end and _prompt(question).lower() not in ("y", "yes"):
        raise Abort


def _has_reader() -> bool:
    """One end of a command may be a pipe or a file, and a person still be there."""
    return sys.stdout.isatty() or (sys.stdin.isatty() and sys.stderr.isatty())


def _ask_place(bookmark: "Bookmark") -> "Mark":
    files, end = bookmark.files, len(bookmark.chapters)
    question = f"How many chapters of {files.manifest.title} have you read? (0 to {end}, a heading, or 40%) "
    while True:
        try:
            mark = bookmark.mark(_prompt(question))
        except AvatarError as error:
            warn(str(error))
        else:
            note(f"To change it later: avatar progress {files.id} N")
            return mark


def _prompt(question: str) -> str:
    """On the terminal itself, so that piped messages and results are left alone."""
    from prompt_toolkit import PromptSession
    from prompt_toolkit.input import create_input
    from prompt_toolkit.output import create_output

    keys, screen = create_input(always_prefer_tty=True), create_output(always_prefer_tty=True)
    return PromptSession[str](input=keys, output=screen).prompt(printable(question)).strip()
