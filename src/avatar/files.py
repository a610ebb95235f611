"""Writes that leave either the old files or the new ones, never a part; and reading what users saved."""

import os
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path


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


def decode(content: bytes, among: Sequence[str] | None = None) -> str:
    """Text in whatever encoding it was saved. `among` limits the guess."""
    if b"\0" not in content and b"\x1b" not in content:  # UTF-16 and ISO-2022 can pass for UTF-8
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig")
    import chardet

    found = chardet.detect(
        content, max_bytes=len(content) or 1, prefer_superset=True, include_encodings=among
    )
    return content.decode(found["encoding"] or "utf-8", "replace").removeprefix("\ufeff")


def read_saved(path: Path) -> str:
    """A list, sheet or settings file from any editor, with LF line ends."""
    text = decode(path.read_bytes())
    return "\n".join(text.replace("\ufeff", "").replace("\xa0", " ").rstrip("\0\x1a").splitlines()) + "\n"
