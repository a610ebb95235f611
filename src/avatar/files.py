"""Writes that leave either the old files or the new ones, never a part; and reading what users saved."""

import codecs
import os
import uuid
from collections.abc import Mapping
from pathlib import Path

from avatar.schemas.errors import AvatarError

WIDE_MARKS = [  # UTF-32's mark begins with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


def replace_file(path: Path, content: bytes | str) -> None:
    replace_files({path: content})


def replace_files(contents: Mapping[Path, bytes | str]) -> None:
    """None is replaced until all are on the disk, so a full disk leaves every one as it was."""
    drafts = {path: path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp") for path in contents}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with drafts[path].open("wb") as file:
                file.write(content.encode("utf-8") if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def sweep_drafts(folder: Path) -> None:
    """Delete what a killed writer left. The caller must be the folder's only writer."""
    for draft in folder.glob(".*.tmp"):
        draft.unlink()


def wide_encoding(content: bytes) -> str | None:
    """UTF-16 or UTF-32, known by its mark or by a zero in every second byte."""
    for mark, encoding in WIDE_MARKS:
        if content.startswith(mark):
            return encoding
    sample = content[:20_000].rstrip(b"\0")
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 5 and min(even, odd) < len(sample) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def read_saved(path: Path, errors: str = "strict") -> str:
    """A list, sheet or settings file from any editor, with LF line ends."""
    content = path.read_bytes()
    try:
        text = content.decode(wide_encoding(content) or "utf-8", errors)
    except UnicodeDecodeError as error:
        raise AvatarError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    return "\n".join(text.replace("\ufeff", "").replace("\xa0", " ").rstrip("\0\x1a").splitlines()) + "\n"
