"""Gutenberg's catalogue, fetched from a mirror and searched on this machine."""

import csv
import io
import time
from dataclasses import dataclass
from pathlib import Path

from avatar.console import note, warn
from avatar.files import replace_file
from avatar.schemas.errors import AvatarError, DownloadError
from avatar.store.gutenberg import SECONDS_TO_ANSWER, mirrors
from avatar.store.transfer import TransferError, download
from avatar.text.prose import fold, plain

FEED = "cache/epub/feeds/pg_catalog.csv"
FRESH_SECONDS = 7 * 86_400  # it is rebuilt weekly
COLUMNS = {"Text#", "Type", "Title", "Language", "Authors"}


@dataclass(frozen=True)
class Listing:
    number: int
    title: str
    authors: str
    topics: str


def find_listings(words: str, raw: Path) -> list[Listing]:
    """English texts with all these words in title, author, subject or bookshelf; titles first."""
    wanted = {*fold(words).split()}
    if not wanted:
        raise AvatarError("There are no words to look for. Give some of a title, an author or a subject.")
    found = [each for each in _listings(raw) if wanted <= _words(each.title, each.authors, each.topics)]
    return sorted(
        found,
        key=lambda each: (
            not wanted <= _words(each.title),
            not wanted <= _words(each.title, each.authors),
            len(_words(each.title) - wanted) if wanted <= _words(each.title) else 0,
            each.number,
        ),
    )


def _words(*fields: str) -> set[str]:
    words = fold(" ".join(fields)).split()
    return {*words, *(word.removesuffix("'s") for word in words), *(word.replace("'", "") for word in words)}


def _listings(raw: Path) -> list[Listing]:
    path = raw / "pg_catalog.csv"
    kept = _parse(path.read_bytes()) if path.is_file() else []
    if kept and time.time() - path.stat().st_mtime < FRESH_SECONDS:
        return kept
    try:
        content, listings = _download()
    except DownloadError as error:
        if not kept:
            raise
        warn(f"Using the catalogue that was saved earlier. {error}")
        return kept
    replace_file(path, content)
    return listings


def _download() -> tuple[bytes, list[Listing]]:
    note("Downloading Gutenberg's catalogue (about 20 MB)")
    causes = []
    for mirror in (hosts := mirrors()):
        try:
            content = download(f"{mirror}/{FEED}", SECONDS_TO_ANSWER / len(hosts))
            if listings := _parse(content):
                return content, listings
            causes.append(f"{mirror} sent something else")
        except TransferError as failure:
            causes.append(f"{mirror} {failure}")
    raise DownloadError(
        f"Could not get the catalogue: {'; '.join(causes)}. Try again later.",
        hint="Or set AVATAR_GUTENBERG_MIRROR.",
    )


def _parse(content: bytes) -> list[Listing]:
    """Empty if this is not the catalogue."""
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig", "replace"), newline=""), restval="")
    try:
        if not {*(rows.fieldnames or ())} >= COLUMNS:
            return []
        return [
            Listing(
                int(row["Text#"]),
                plain(row["Title"]),
                plain(row["Authors"]),
                f"{row.get('Subjects', '')} {row.get('Bookshelves', '')}",
            )
            for row in rows
            if row["Type"] == "Text" and "en" in row["Language"].split("; ") and row["Text#"].isdecimal()
        ]
    except csv.Error:
        return []
