"""Adds to a book's corrections file, leaving what the user wrote there as it is."""

import json
from dataclasses import dataclass
from pathlib import Path

from avatar.files import replace_file
from avatar.schemas.corrections import TEMPLATE, Merge, Narrator, Rename, Split, parse_corrections
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles

Correction = Split | Merge | Narrator | Rename

UTF16_MARKS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


@dataclass(frozen=True)
class Addition:
    path: Path
    before: bytes
    after: bytes

    def take_back(self) -> None:
        if not self.path.is_file() or self.path.read_bytes() != self.after:
            raise AvatarError(f"{self.path} has been edited since. Remove the correction there.")
        replace_file(self.path, self.before)


def add_correction(files: BookFiles, correction: Correction) -> Addition:
    """Nothing is written unless the file reads well both before and after."""
    path = files.corrections
    before = path.read_bytes() if path.is_file() else TEMPLATE.encode()
    encoding = UTF16_MARKS.get(before[:2], "utf-8")
    try:
        text = before.decode(encoding)
        entry = _as_toml(_by_first_name(correction, parse_corrections(text).rename))
        entry = entry.replace("\n", "\r\n") if "\r\n" in text else entry
        parse_corrections(text + entry)
    except UnicodeDecodeError as error:
        raise AvatarError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    except AvatarError as error:
        raise AvatarError(f"{path}: {error}") from error
    addition = Addition(path, before, before + entry.encode(encoding))
    replace_file(path, addition.after)
    return addition


def _by_first_name(correction: Correction, renames: list[Rename]) -> Correction:
    """Renames do not chain, so a second one must start from the name that the first did."""
    if not isinstance(correction, Rename):
        return correction
    first = next((each.name for each in renames if each.to == correction.name), correction.name)
    return Rename(name=first, to=correction.to)


def _as_toml(correction: Correction) -> str:
    # JSON writes strings, numbers and lists of them just as TOML does.
    fields = correction.model_dump(exclude_defaults=True).items()
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields]
    return f"\n[[{type(correction).__name__.lower()}]]\n" + "".join(lines)
