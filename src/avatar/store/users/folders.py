"""Turns any name into a folder name that is safe on every file system, and is that name's alone."""

import hashlib
import re
import unicodedata
from contextlib import suppress

from avatar.text.prose import fold

# Lower case only, since some file systems ignore case. Windows reserves the names ruled out.
_PLAIN = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9]+(?:[_-][a-z0-9]+)*")


def normal_name(name: str) -> str:
    """The same string, however the terminal composed or decoded the name."""
    with suppress(UnicodeError):
        name = name.encode("utf-8", "surrogateescape").decode()
    return unicodedata.normalize("NFC", name).strip()


def folder_name(name: str) -> str:
    name = normal_name(name)
    if len(name) <= 80 and _PLAIN.fullmatch(name):
        return name
    # No plain name holds two hyphens in a row.
    digest = hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:16]
    stem = re.sub(r"[^a-z0-9]+", "-", fold(name).replace("'", ""))[:60].strip("-")  # as it has always been
    return f"{stem[:30] or 'name'}--{digest}"
