"""`avatar export`."""

import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from avatar.cli.options import DEFAULT_USER, At, BookOption, Llm, User
from avatar.console import note, warn
from avatar.files import replace_file
from avatar.schemas.errors import AvatarError, ModelError

if TYPE_CHECKING:
    from avatar.schemas.profile import Profile
    from avatar.story.view import View

USUAL_NAMES = {
    "card": "card.png",
    "soul": "SOUL.md",
    "rules": "rules.py",
    "reading": "reading.jsonl",
    "epub": "book.epub",
}
OTHER_CARD_FILES = (".jpg", ".jpeg", ".webp", ".gif", ".charx", ".yaml", ".yml")

Kind = Annotated[
    Literal["card", "soul", "rules", "reading", "epub"],
    Option(
        "--format",
        help="card: a Character Card, as .json or .png. soul: a SOUL.md for Hermes Agent. "
        "rules: a runnable Python module. reading: all that a model wrote of a book, for `ingest --reading`. "
        "epub: the book for an e-reader, with a spoiler-free note on each name.",
    ),
]
Output = Annotated[Path, Option("-o", "--output", metavar="PATH", help="The file to write; - for stdout.")]
CardSpec = Annotated[
    Literal["v2", "v3"] | None,
    Option(case_sensitive=False, help="The card's version. Default: v2 in JSON, and both in a PNG."),
]


def export(
    character: Annotated[
        str, Argument(metavar="NAME", help="A character; for a reading or an EPUB, a book.")
    ],
    kind: Kind,
    output: Output,
    spec: CardSpec = None,
    at: At = None,
    book: BookOption = None,
    user: User = DEFAULT_USER,
    llm: Llm = None,
) -> None:
    """Write a character to a file, as they stand at a position; or a whole book, or its reading."""
    from avatar.export import card_json, card_png, hermes_soul, rules_module
    from avatar.export.reading import reading_file
    from avatar.store.workspace import Workspace
    from avatar.story.position import open_profile

    output = output.expanduser()
    _check(kind, output, spec)
    if kind in ("reading", "epub") and at is not None:
        raise AvatarError(f"--format {kind} is of the whole book. Leave out --at.")
    if kind == "reading":
        files = Workspace.at().find_book(character)
        content, written = reading_file(files), f"the reading of {files.id}, which tells the whole story,"
    elif kind == "epub":
        from avatar.export.epub import epub_edition, source_path

        files = Workspace.at().find_book(character)
        if output.exists() and (source := source_path(files)) and source.exists() and output.samefile(source):
            raise AvatarError(f"{output} is the file that {files.id} was read from. Name another.")
        content, written = epub_edition(files), f"{files.id}, with its notes,"
    else:
        view, profile = open_profile(Workspace.at(), character, book, at, user)
        written = f"{profile.name} at {view.described}"
        if kind != "card":
            content = {"soul": hermes_soul, "rules": rules_module}[kind](view, profile).encode()
        elif output.suffix.lower() == ".png":
            content = card_png(view, profile, spec or "v3", _greetings(view, profile, user, llm))
        else:
            content = card_json(view, profile, spec or "v2", _greetings(view, profile, user, llm)).encode()
    if str(output) == "-":
        sys.stdout.buffer.write(content)
        return
    if kind == "soul":
        _back_up(output, content)
    replace_file(output.resolve(), content)
    note(f"Wrote {written} to {output}")


def _greetings(view: "View", profile: "Profile", user: str, llm: str | None) -> list[str]:
    """By the model that is chosen, else by the one that made the profile, so that none is downloaded."""
    from avatar.llm.select import default_name, select_model
    from avatar.memory.user_memory import PARTS
    from avatar.runtime.greetings import write_greetings
    from avatar.runtime.persona import Persona
    from avatar.store.book import BookFiles
    from avatar.store.readings import Readings
    from avatar.story.position import Bookmark

    files = view.story.files
    origins = [
        Readings(BookFiles(files.root, each)).origin
        for each in (files.id, *(p.book for p in files.manifest.parts))
    ]
    is_given = any(each and each.kind == "given" for each in origins)  # a stranger's file picks no model
    makers = (each.model for each in profile.made_by.values() if each.model and not is_given)
    try:
        if model := select_model(llm or default_name(next(makers, "none"))):
            bookmark = Bookmark(view.story.files, user)
            return write_greetings(Persona(bookmark, profile.character_id, model, view.mark, off=PARTS))
        note("The card opens with words from the book. With --llm, a model writes greetings.")
    except ModelError as error:
        if llm:
            raise
        warn(f"The card opens with words from the book, since no model wrote greetings. {error}")
    return []


def _check(kind: str, output: Path, spec: str | None) -> None:
    if output.is_dir():
        raise AvatarError(f"{output} is a folder. Name a file, such as {output / USUAL_NAMES[kind]}.")
    if output.exists() and not output.is_file():
        raise AvatarError(f"{output} is not a regular file. Name a file, or use `-o -` for stdout.")
    if kind == "card" and output.suffix.lower() in OTHER_CARD_FILES:
        raise AvatarError(f"A card cannot be written as {output.suffix}. End the name with .json or .png.")
    if kind != "card" and spec:
        raise AvatarError("--spec is the version of a card. Leave it out, or use --format card.")


def _back_up(path: Path, new: bytes) -> None:
    """The SOUL.md that is there may be one that the user wrote by hand."""
    if path.exists() and (old := path.read_bytes()) != new:
        copies = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        copy = next(each for each in copies if not each.exists())
        replace_file(copy, old)
        note(f"Kept the earlier file as {copy}")
