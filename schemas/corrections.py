"""A user's corrections to a book's cast, kept in a small TOML file."""

import tomllib
from difflib import get_close_matches
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, ValidationError

from avatar.schemas.errors import AvatarError
from avatar.schemas.record import Record

TEMPLATE = """\
# Corrections to this book's cast. They apply whenever the book is ingested.
# Take the "#" off an example and put in names, aliases or ids from `avatar cast`.
# Splits apply first, then merges, narrators and renames.
format_version = 1

# Take names away from a character and make them a new one.
# With `chapters`, only the mentions in those chapters move.
# [[split]]
# aliases = ["Mr. Hale"]
# name = "Old Mr. Hale"
# chapters = [1, 2]

# Join characters who are one person. The first keeps its name and id.
# [[merge]]
# names = ["Ada Hale", "Mrs. Wren"]

# Say who "I" is, in some chapters or, without `chapters`, in all.
# A name that the book never gives makes a new character, if you add `new = true`.
# [[narrator]]
# name = "Owen Pell"
# chapters = [3, 4]

# [[rename]]
# name = "the ferryman"
# to = "Silas Wren"
"""

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
ChapterNumber = Annotated[int, Field(ge=1, strict=True)]


class Split(Record):
    aliases: list[Text] = Field(min_length=1)
    name: Text | None = None
    chapters: list[ChapterNumber] = []


class Merge(Record):
    names: list[Text] = Field(min_length=2)


class Narrator(Record):
    name: Text
    chapters: list[ChapterNumber] = []
    new: bool = False


class Rename(Record):
    name: Text
    to: Text


class Corrections(Record):
    format_version: Literal[1] = 1
    split: list[Split] = []
    merge: list[Merge] = []
    narrator: list[Narrator] = []
    rename: list[Rename] = []

    @property
    def entries(self) -> list[Split | Merge | Narrator | Rename]:
        return [*self.split, *self.merge, *self.narrator, *self.rename]

    def joined(self, more: "Corrections") -> "Corrections":
        kinds = ("split", "merge", "narrator", "rename")
        added = {kind: [each for each in getattr(more, kind) if each not in self.entries] for kind in kinds}
        return self.model_copy(update={kind: getattr(self, kind) + added[kind] for kind in kinds})


def parse_corrections(text: str) -> Corrections:
    try:
        table = tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise AvatarError(
            f'The corrections are not valid TOML: {error}. Mend that line; names go in straight "quotes".'
        ) from error
    if table.get("format_version", 1) != 1:
        raise AvatarError(
            f"The corrections have format_version {table['format_version']!r}, and this Avatar reads 1. "
            "Upgrade Avatar, or set format_version = 1."
        )
    try:
        return Corrections.model_validate(table)
    except ValidationError as error:
        raise AvatarError(_explain(error)) from error


def _explain(error: ValidationError) -> str:
    # A misspelt key also shows as a missing one; the misspelling is the cause.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = fault["loc"]
    place = " ".join(f"number {part + 1}" if isinstance(part, int) else part for part in path)
    records: dict[int | str, type[Record]] = {
        "split": Split,
        "merge": Merge,
        "narrator": Narrator,
        "rename": Rename,
    }
    keys = list((records[path[0]] if len(path) > 1 else Corrections).model_fields)
    if fault["type"] == "extra_forbidden":
        near = get_close_matches(str(path[-1]), keys, n=1)
        fix = f'Did you mean "{near[0]}"?' if near else f"Use one of: {', '.join(keys)}."
        return f'The corrections have an unknown key, "{place}". {fix}'
    if len(path) == 1:
        return f'The corrections have a bad "{place}". Start each entry with [[{place}]], in double brackets.'
    return f'The corrections have a bad "{place}": {fault["msg"].lower()}. Mend that entry or remove it.'
