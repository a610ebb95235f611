"""`avatar correct`: mend a book's speakers, names and scenes, or take a correction back."""

import re
from typing import Annotated

from typer import Argument, Option, Typer

from avatar.cli.options import DEFAULT_USER, BookArgument, User, open_book
from avatar.cli.output import say
from avatar.console import note
from avatar.schemas.errors import AvatarError

app = Typer(help="Correct who speaks, whom a name means and who is in a scene.", no_args_is_help=True)

_RANGE = re.compile(r"\s*(\d{1,5})\s*(?:[-–]\s*(\d{1,5})\s*)?")

Chapter = Annotated[int, Option(min=1, metavar="N", help="The chapter's position.")]
Chapters = Annotated[str, Option(metavar="RANGE", help="Such as 3 or 7-12,15. Default: all.")]
Person = Annotated[str, Argument(metavar="NAME", help="A name or alias from `avatar cast`.")]


@app.command()
def line(
    book: BookArgument,
    text: Annotated[str, Argument(metavar="WORDS", help="Some words of the line.")],
    speaker: Person,
    chapter: Chapter,
    until: Annotated[str | None, Option(metavar="WORDS", help="Words of the last line of a run.")] = None,
    occurrence: Annotated[int | None, Option(min=1, metavar="K", help="Which line, if several fit.")] = None,
    new: Annotated[bool, Option("--new", help="The speaker is not in the cast yet.")] = False,
) -> None:
    """Give a speech, or a run of lines, to its speaker."""
    _add(
        book, "line", chapter=chapter, text=text, occurrence=occurrence, until=until, speaker=speaker, new=new
    )


@app.command()
def name(
    book: BookArgument,
    alias: Annotated[str, Argument(help="The name as the book writes it.")],
    means: Person,
    chapters: Chapters = "",
) -> None:
    """Say whom a name means."""
    _add(book, "name", alias=alias, means=means, chapters=_numbers(chapters))


@app.command()
def presence(
    book: BookArgument,
    person: Person,
    chapter: Chapter,
    text: Annotated[
        str | None, Option(metavar="WORDS", help="Words of the scene. Default: every scene.")
    ] = None,
    present: Annotated[bool, Option("--present/--absent")] = True,
) -> None:
    """Say that someone is in a scene, or is not."""
    _add(book, "presence", chapter=chapter, text=text, name=person, present=present)


@app.command()
def merge(
    book: BookArgument,
    names: Annotated[list[str], Argument(metavar="NAME NAME...", help="The first keeps its name.")],
    from_chapter: Annotated[int | None, Option("--from", min=1, help="The chapter that reveals it.")] = None,
) -> None:
    """Join characters who are one person."""
    _add(book, "merge", names=names, from_chapter=from_chapter)


@app.command()
def rename(book: BookArgument, person: Person, to: str, user: User = DEFAULT_USER) -> None:
    """Give a character another name. One that the book gives later shows from your saved progress on."""
    from avatar.story.position import Bookmark

    _add(book, "rename", name=person, to=to, from_chapter=Bookmark(open_book(book), user).saved or None)


@app.command()
def narrator(book: BookArgument, person: Person, chapters: Chapters = "") -> None:
    """Say who "I" is."""
    _add(book, "narrator", name=person, chapters=_numbers(chapters))


@app.command("list")
def list_corrections(book: BookArgument) -> None:
    """Number the corrections, the oldest first."""
    from avatar.store.corrections import as_toml, in_file_order

    entries = in_file_order(open_book(book))
    for number, entry in enumerate(entries, 1):
        say(f"{number}. {'  '.join(as_toml(entry).splitlines())}")
    if not entries:
        note("There are no corrections.")


@app.command()
def undo(
    book: BookArgument,
    number: Annotated[int | None, Argument(help="From `avatar correct list`. Default: the last.")] = None,
) -> None:
    """Take a correction back."""
    from avatar.flows import editing
    from avatar.store.corrections import as_toml

    entry = editing.undo(open_book(book), number)
    say(f"Undone: {'  '.join(as_toml(entry).splitlines())}")


def _numbers(ranges: str) -> list[int]:
    parts = [_RANGE.fullmatch(each) for each in ranges.split(",") if ranges]
    found = [range(int(part[1]), int(part[2] or part[1]) + 1) if part else () for part in parts]
    if not all(found):
        raise AvatarError(f"--chapters cannot be {ranges!r}. Write it as 3, or 7-12,15.")
    return [number for numbers in found for number in numbers]


def _add(book: str, kind: str, **fields: object) -> None:
    from pydantic import ValidationError

    from avatar.flows.editing import correct
    from avatar.schemas.corrections import KINDS

    try:
        correction = KINDS[kind].model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise AvatarError(f"The {fault['loc'][0]} will not do. {fault['msg']}.") from error
    files = open_book(book)
    correct(files, correction)
    say(f"Corrected. `avatar correct undo {files.id}` takes it back.")
