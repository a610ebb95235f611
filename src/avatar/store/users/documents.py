"""A text file that the user may edit, with a backup before every change."""

import re
import unicodedata
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock

from avatar.console import printable
from avatar.files import decode, replace_file
from avatar.schemas.errors import AvatarError
from avatar.schemas.user import Clock
from avatar.store.users.folders import OWN_FILE, close_tree, make_private_folder

MOST_BYTES = 200_000


@dataclass(frozen=True)
class Document:
    path: Path
    clock: Clock

    def locked(self) -> AbstractContextManager[object]:
        """Hold this from reading to writing, so that two chats lose none of each other's changes."""
        make_private_folder(self.path.parent)
        return FileLock(self.path.with_name(f".{self.path.name}.lock"), mode=OWN_FILE)

    def read(self) -> str:
        return read_text(self.path) if self.path.exists() else ""

    def write(self, content: str | bytes) -> None:
        try:
            if self.path.exists():
                replace_file(self._next_backup(), self.path.read_bytes())
            replace_file(self.path, content)
            close_tree(self.path.parent)
        except OSError as error:
            raise AvatarError(
                f"Could not write {self.path} ({error.strerror}). Check the disk's space and permissions.",
                path=self.path,
            ) from error

    def backups(self) -> list[Path]:
        """Oldest first."""
        found = self.path.parent.glob(f"backups/{self.path.stem}_*.md")
        return sorted(found, key=lambda path: [int(number) for number in re.findall(r"\d+", path.stem)])

    def restore(self, backup: Path) -> None:
        with self.locked():
            self.write(backup.read_bytes())

    def _next_backup(self) -> Path:
        stem = f"{self.path.stem}_{self.clock():%Y%m%d_%H%M%S}"
        names = (f"{stem}.md" if number == 1 else f"{stem}_{number}.md" for number in count(1))
        return next(path for name in names if not (path := self.path.parent / "backups" / name).exists())


def read_text(path: Path) -> str:
    """NFC with LF line ends, whatever editor saved it."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise AvatarError(
                f"{path} is over {MOST_BYTES:,} bytes. Shorten it, or restore a backup.", path=path
            )
        text = decode(content)
    except OSError as error:
        raise AvatarError(
            f"Could not read {path} ({error.strerror}). Check its permissions.", path=path
        ) from error
    if "\ufffd" in text:
        raise AvatarError(f"{path} is not readable text. Save it as UTF-8, or restore a backup.", path=path)
    return tidied(text)


def tidied(text: str) -> str:
    lines = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\xa0", " ").splitlines()
    return "\n".join(printable(line).rstrip() for line in lines).strip("\n")
