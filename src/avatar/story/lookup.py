"""Finds a profiled character among all the books of a workspace."""

import re
import shlex

from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.store.book import TEXT, BookFiles
from avatar.store.cast import find_character, matching, unknown_character
from avatar.store.workspace import Workspace
from avatar.text.language import needs_a_reading


def casts(workspace: Workspace, book: str | None = None) -> dict[BookFiles, list[Character]]:
    books = [workspace.find_book(book)] if book else workspace.readable_books()
    if not books:
        raise workspace.empty()
    found = {each: each.read(Character) for each in books if "dialogues" in each.manifest.steps}
    if not found:
        raise AvatarError("No cast has been read yet.", hint=f"Run `avatar ingest {books[0].id}`.")
    return found


def profiled(workspace: Workspace, book: str | None = None) -> list[tuple[BookFiles, Character]]:
    """Everyone who can be talked to."""
    return [
        (files, character)
        for files, cast in casts(workspace, book).items()
        for made in [files.profiled()]
        for character in cast
        if character.character_id in made
    ]


def find_profiled(workspace: Workspace, name: str, book: str | None = None) -> tuple[BookFiles, Character]:
    by_book = casts(workspace, book)
    fitting = {files: found for files, cast in by_book.items() if (found := matching(name, cast))}
    if not fitting:
        everyone = [character for cast in by_book.values() for character in cast]
        if not everyone and (manifest := next(iter(by_book)).manifest).language != "en":
            raise needs_a_reading(manifest.language, manifest.book)
        raise unknown_character(name, everyone, "`avatar cast BOOK` lists those you have met.")
    ready = [
        (files, each)
        for files, found in fitting.items()
        for each in found
        if each.character_id in files.profiled()
    ]
    if not ready:
        files = max(fitting, key=lambda files: max(each.lines for each in fitting[files]))
        character = find_character(name, by_book[files])
        raise AvatarError(
            f"{character.name} has no profile yet.", hint=f"Run `{ingest_command(files, character)}`."
        )
    in_series = {part.book for files, _ in ready for part in files.manifest.parts}
    ready = [(files, each) for files, each in ready if files.id not in in_series]
    if len({files for files, _ in ready}) > 1:
        choices = ", ".join(f"{character.name} in {files.id}" for files, character in ready)
        raise AvatarError(f"{name!r} could be any of: {choices}.", hint="Add --book ID.")
    files = ready[0][0]
    character = find_character(name, [character for _, character in ready])
    made_from = files.manifest.steps[f"profile:{character.character_id}"].inputs
    if any(made_from[file] != now for file, now in files.hashes(TEXT).items()):
        raise AvatarError(
            f"The text of {files.id} has changed since {character.name} was profiled.",
            hint=f"Run `{ingest_command(files, character)}`.",
        )
    return files, character


def find_seat(workspace: Workspace, name: str, book: str | None) -> tuple[BookFiles, Character, str | None]:
    """The book, character and position in `[BOOK/]NAME[@N]`."""
    name, position = (
        found.groups() if (found := re.fullmatch(r"(.+)@(-?\d+|[\d.]+%)", name)) else (name, None)
    )
    if "/" in name and not any(matching(name, cast) for cast in casts(workspace, book).values()):
        book, name = name.split("/", 1)
    return *find_profiled(workspace, name, book), position


def ingest_command(files: BookFiles, character: Character) -> str:
    return f"avatar ingest {files.id} --character {shlex.quote(character.name)}"
