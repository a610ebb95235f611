"""Reads a book's corrections file, and adds to it, leaving what the user wrote there as it is."""

import json
from dataclasses import dataclass
from pathlib import Path

from avatar.files import read_saved, replace_file, wide_encoding
from avatar.schemas.corrections import (
    TEMPLATE,
    Corrections,
    Merge,
    Narrator,
    Rename,
    Split,
    parse_corrections,
)
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles

Correction = Split | Merge | Narrator | Rename


@dataclass(frozen=True)
class Addition:
    path: Path
    before: bytes
    after: bytes

    def take_back(self) -> None:
        if not self.path.is_file() or self.path.read_bytes() != self.after:
            raise AvatarError(f"{self.path} has been edited since. Remove the correction there.")
        replace_file(self.path, self.before)


def read_corrections(files: BookFiles) -> Corrections:
    if not files.corrections.is_file():
        return Corrections()
    text = read_saved(files.corrections)
    try:
        return parse_corrections(text)
    except AvatarError as error:
        raise AvatarError(f"{files.corrections}: {error}") from error


def add_correction(files: BookFiles, correction: Correction) -> Addition:
    """Nothing is written unless the file reads well both before and after."""
    path = files.corrections
    before = path.read_bytes() if path.is_file() else TEMPLATE.encode()
    entry = _as_toml(_by_first_name(correction, read_corrections(files).rename))
    encoding = wide_encoding(before) or "utf-8"
    text = before.decode(encoding)
    text += entry.replace("\n", "\r\n") if "\r\n" in text else entry
    try:
        parse_corrections("\n".join(text.splitlines()))
    except AvatarError as error:
        raise AvatarError(
            f"{path} cannot take this correction, so write it there by hand. {error}"
        ) from error
    addition = Addition(path, before, text.encode(encoding))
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
