"""`avatar export`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from avatar.cli.options import DEFAULT_USER, At, BookOption, CharacterArgument, User
from avatar.console import note


def export(
    character: CharacterArgument,
    kind: Annotated[Literal["rules"], Option("--format", help="rules: a runnable Python module.")],
    output: Annotated[Path, Option("-o", "--output", metavar="PATH", help="The file to write.")],
    at: At = None,
    book: BookOption = None,
    user: User = DEFAULT_USER,
) -> None:
    """Write a character to a file, as they stand at a position."""
    from avatar.files import replace_file
    from avatar.runtime.export import rules_module
    from avatar.runtime.position import open_profile
    from avatar.store.workspace import Workspace

    view, profile = open_profile(Workspace.at(), character, book, at, user)
    replace_file(output, {"rules": rules_module}[kind](view, profile))
    note(f"Wrote {profile.name} at {view.described} to {output}")
