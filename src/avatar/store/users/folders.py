"""A user's folder: its name, and the permissions that keep it from the other accounts of the machine."""

import hashlib
import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from avatar.text.prose import fold

# Lower case only, since some file systems ignore case. Windows reserves the names ruled out.
_PLAIN = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9]+(?:[_-][a-z0-9]+)*")
DATABASE = "user.sqlite"
OWN_FILE, OWN_FOLDER = 0o600, 0o700


def normal_name(name: str) -> str:
    """The same string, however the terminal composed or decoded the name."""
    with suppress(UnicodeError):
        name = name.encode("utf-8", "surrogateescape").decode()
    return unicodedata.normalize("NFC", name).strip()


def folder_name(name: str) -> str:
    """Safe on every file system, and that name's alone."""
    name = normal_name(name)
    if len(name) <= 80 and _PLAIN.fullmatch(name):
        return name
    # No plain name holds two hyphens in a row.
    digest = hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:16]
    stem = re.sub(r"[^a-z0-9]+", "-", fold(name).replace("'", ""))[:60].strip("-")  # as it has always been
    return f"{stem[:30] or 'name'}--{digest}"


def make_private_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(OWN_FOLDER, exist_ok=True)


def close_user_folder(folder: Path) -> None:
    """If the folder of all users is open, an earlier version or a copy left everyone's so."""
    users = folder.parent
    others = [each.parent for each in users.glob(f"*/{DATABASE}")] if users.stat().st_mode & 0o077 else []
    for each in {folder, *others}:
        close_tree(each)
    _close(users)


def close_tree(folder: Path) -> None:
    for parent, _, names in os.walk(folder):
        _close(Path(parent))
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                _close(path)


def _close(path: Path) -> None:
    with suppress(OSError):  # it has just gone, is another account's, or is on a disk without permissions
        if (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)
