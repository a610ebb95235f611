"""Keeps a user's files from the other accounts of the machine."""

import os
from contextlib import suppress
from pathlib import Path

DATABASE = "user.sqlite"
OWN_FILE, OWN_FOLDER = 0o600, 0o700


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
