"""The shelf: well-known characters that can be ingested by a short key."""

import tomllib
from pathlib import Path

from avatar.schemas.errors import AvatarError
from avatar.schemas.record import Record
from avatar.text.prose import fold


class Entry(Record):
    book: int
    title: str
    character: str


def read_shelf() -> dict[str, Entry]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {key: Entry.model_validate(entry) for key, entry in listed.items()}


def take(name: str) -> list[Entry]:
    """The entry with this key, or with these words in its character's name, else in its title; or `all`."""
    shelf, wanted = read_shelf(), {*fold(name).split()}
    if wanted == {"all"}:
        return list(shelf.values())
    found = [entry for key, entry in shelf.items() if wanted <= {key, *fold(entry.character).split()}]
    found = found or [entry for entry in shelf.values() if wanted <= {*fold(entry.title).split()}]
    if len(found) != 1:
        raise AvatarError(f"{name!r} is not on the shelf. Give all, or one of: {', '.join(shelf)}.")
    return found
