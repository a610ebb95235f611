"""A user's corrections to a book's cast, kept in a small TOML file."""

import tomllib
from difflib import get_close_matches
from typing import Annotated, Literal, get_args

from pydantic import Field, StringConstraints, ValidationError

from avatar.schemas.errors import AvatarError
from avatar.schemas.record import Record

TEMPLATE = """\
# Corrections to this book's cast. They apply whenever the book is ingested.
# Take the "#" off an example and put in names, aliases or ids from `avatar cast`.
# Splits apply first, then merges, names, narrators, renames, lines and presence.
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
# With `from_chapter`, readers who have not come so far still see two people.
# from_chapter = 12

# Say whom a name means, in some chapters or in all.
# [[name]]
# alias = "Miss Hale"
# means = "Clara Hale"
# chapters = [5, 6]

# Say who "I" is, in some chapters or, without `chapters`, in all.
# A name that the book never gives makes a new character, if you add `new = true`.
# [[narrator]]
# name = "Owen Pell"
# chapters = [3, 4]

# [[rename]]
# name = "the ferryman"
# to = "Silas Wren"
# A name that the book gives later is hidden until then, or until `from_chapter`.
# from_chapter = 2

# Say who gives the speech that has these words. With `until`, every line from one to the other.
# [[line]]
# chapter = 3
# text = "I shall not go"
# until = "good night"
# speaker = "Ada Hale"

# Say that someone is in the scene that has these words or, with `present = false`, is not.
# Without `text`, it holds for the whole chapter.
# [[presence]]
# chapter = 3
# text = "I shall not go"
# name = "Owen Pell"
# present = false
"""

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
ChapterNumber = Annotated[int, Field(ge=1, strict=True)]


class Split(Record):
    aliases: list[Text] = Field(min_length=1)
    name: Text | None = None
    chapters: list[ChapterNumber] = []


class Merge(Record):
    names: list[Text] = Field(min_length=2)
    from_chapter: ChapterNumber | None = None


class Name(Record):
    alias: Text
    means: Text
    chapters: list[ChapterNumber] = []


class Narrator(Record):
    name: Text
    chapters: list[ChapterNumber] = []
    new: bool = False


class Rename(Record):
    name: Text
    to: Text
    from_chapter: ChapterNumber | None = None  # from here it is shown, even if the book has yet to give it


class Line(Record):
    chapter: ChapterNumber
    text: Text
    occurrence: ChapterNumber | None = None  # among the chapter's lines that have these words
    until: Text | None = None
    speaker: Text
    new: bool = False


class Presence(Record):
    chapter: ChapterNumber
    text: Text | None = None
    name: Text
    present: bool = True


Correction = Split | Merge | Name | Narrator | Rename | Line | Presence
KINDS: dict[str, type[Correction]] = {kind.__name__.lower(): kind for kind in get_args(Correction)}


class Corrections(Record):
    format_version: Literal[1] = 1
    split: list[Split] = []
    merge: list[Merge] = []
    name: list[Name] = []
    narrator: list[Narrator] = []
    rename: list[Rename] = []
    line: list[Line] = []
    presence: list[Presence] = []

    @property
    def entries(self) -> list[Correction]:
        return [entry for kind in KINDS for entry in getattr(self, kind)]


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
    keys = list((KINDS[str(path[0])] if len(path) > 1 else Corrections).model_fields)
    if fault["type"] == "extra_forbidden":
        near = get_close_matches(str(path[-1]), keys, n=1)
        fix = f'Did you mean "{near[0]}"?' if near else f"Use one of: {', '.join(keys)}."
        return f'The corrections have an unknown key, "{place}". {fix}'
    if len(path) == 1:
        return f'The corrections have a bad "{place}". Start each entry with [[{place}]], in double brackets.'
    return f'The corrections have a bad "{place}": {fault["msg"].lower()}. Mend that entry or remove it.'
