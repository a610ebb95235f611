"""Reads a book's corrections file and edits it, leaving the rest of what the user wrote there as it is."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from avatar.files import read_saved, replace_file
from avatar.schemas.corrections import TEMPLATE, Correction, Corrections, Rename, parse_corrections
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles
from avatar.store.workspace import Workspace

_HEADER = re.compile(r"(?m)^(?=[ \t]*\[\[)")
_CHAPTERS = re.compile(r"(?m)^([ \t]*(?:from_)?chapters?[ \t]*=[ \t]*)(\d+|\[[\d,\s]*\])")


@dataclass(frozen=True)
class Edit:
    path: Path
    before: bytes
    after: bytes

    def take_back(self) -> None:
        if not self.path.is_file() or self.path.read_bytes() != self.after:
            raise AvatarError(
                f"{self.path} has been edited since. Remove the correction there.", path=self.path
            )
        replace_file(self.path, self.before)


def read_corrections(files: BookFiles) -> Corrections:
    try:
        return parse_corrections(_text(files))
    except AvatarError as error:
        raise AvatarError(f"{files.corrections}: {error}", path=files.corrections) from error


def in_file_order(files: BookFiles) -> list[Correction]:
    """The oldest first. Any that are not written as `[[kind]]` tables can only be edited by hand."""
    read_corrections(files)
    return [entry for block in _HEADER.split(_text(files))[1:] for entry in parse_corrections(block).entries]


def add_correction(files: BookFiles, correction: Correction) -> Edit:
    with Workspace(files.root).alone(f"corrections {files.id}", quietly=True):
        correction = _by_first_name(correction, read_corrections(files).rename)
        is_filed = in_file_order(files)[-1:] == [correction]  # by a run that was killed before it applied
        return _write(files, _text(files) if is_filed else f"{_text(files)}\n{as_toml(correction)}")


def remove_correction(files: BookFiles, number: int | None = None) -> tuple[Correction, Edit]:
    """The one with this number in the file, or the last. Comments stay."""
    with Workspace(files.root).alone(f"corrections {files.id}", quietly=True):
        entries, blocks = in_file_order(files), _HEADER.split(_text(files))
        number = len(entries) if number is None else number
        if not 1 <= number <= len(entries):
            raise AvatarError(
                "There is no such correction to undo.", hint=f"See `avatar correct list {files.id}`."
            )
        comments = [
            line for line in blocks[number].splitlines(keepends=True) if line.lstrip().startswith("#")
        ]
        blocks[number] = "".join(comments)
        return entries[number - 1], _write(files, "".join(blocks).rstrip() + "\n")


def renumbered(files: BookFiles, numbers: Mapping[int, int]) -> bytes | None:
    """The file with its chapters' new numbers, if any has moved."""

    def moved(found: re.Match[str]) -> str:
        return found[1] + re.sub(r"\d+", lambda old: str(numbers.get(int(old[0]), old[0])), found[2])

    text = _CHAPTERS.sub(moved, before := _text(files))
    return None if text == before else text.encode()


def _text(files: BookFiles) -> str:
    return read_saved(files.corrections) if files.corrections.is_file() else TEMPLATE


def _write(files: BookFiles, text: str) -> Edit:
    """Nothing is written unless it reads well."""
    path = files.corrections
    try:
        parse_corrections(text)
    except AvatarError as error:
        raise AvatarError(
            f"{path} cannot take this change, so make it there by hand. {error}", path=path
        ) from error
    before = path.read_bytes() if path.is_file() else TEMPLATE.encode()
    edit = Edit(path, before, (text.replace("\n", "\r\n") if b"\r" in before else text).encode())
    replace_file(path, edit.after)
    return edit


def _by_first_name(correction: Correction, renames: list[Rename]) -> Correction:
    """Renames do not chain, so a second one must start from the name that the first did."""
    if not isinstance(correction, Rename):
        return correction
    first = next((each.name for each in renames if each.to == correction.name), correction.name)
    return correction.model_copy(update={"name": first})


def as_toml(correction: Correction) -> str:
    # JSON writes strings, numbers and lists of them just as TOML does.
    fields = correction.model_dump(exclude_defaults=True).items()
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields]
    return f"[[{type(correction).__name__.lower()}]]\n" + "".join(lines)
