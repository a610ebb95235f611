"""Turns a Gutenberg number or a URL into a cached file, asking mirrors and never the main site."""

import hashlib
import re
from pathlib import Path

from avatar.files import replace_file
from avatar.schemas.errors import DownloadError, NoMirrorError
from avatar.settings import environment
from avatar.store.payload import find_fault
from avatar.store.transfer import (
    STALL_SECONDS,
    Missing,
    Silent,
    TransferError,
    download,
    is_main_site,
    web_address,
)

MIRROR_SETTING = "AVATAR_GUTENBERG_MIRROR"
DEFAULT_MIRRORS = ("https://gutenberg.pglaf.org", "https://aleph.pglaf.org")
SECONDS_TO_ANSWER = 9.0  # shared among all the mirrors

_NUMBER = re.compile(r"[0-9]{1,9}")
_BOOK_PATH = re.compile(
    r"/(?:ebooks|etext|files|cache/epub|(?:dirs/)?(?:[0-9]/)*[0-9])/([0-9]{1,9})(?:[./]|$)"
)


def book_number(source: str) -> int | None:
    """The number in "1661" or in any usual gutenberg.org address of a book."""
    source = source.strip()
    if _NUMBER.fullmatch(source):
        return int(source)
    url = source if "://" in source else f"https://{source}"
    address = web_address(url)
    found = _BOOK_PATH.match(address.path) if address and is_main_site(url) else None
    return int(found[1]) if found else None


def cached_path(source: str, raw: Path) -> Path | None:
    """Where an earlier `fetch` left this source, if one did."""
    path = raw / _cache_name(source)
    return path if path.is_file() else None


def fetch(source: str, raw: Path, *, again: bool = False) -> Path:
    """Download a book into `raw`, unless it is there. Only a whole text is ever cached."""
    if not again and (path := cached_path(source, raw)):
        return path
    number = book_number(source)
    body = _from_url(source.strip()) if number is None else _from_mirrors(number)
    path = raw / _cache_name(source)
    try:
        replace_file(path, body)
    except OSError as error:
        raise DownloadError(
            f"Could not save the download in {raw}: {error.strerror}.",
            hint="Make room there, or set AVATAR_HOME to a folder you can write to.",
            path=raw,
        ) from error
    return path


def mirror_paths(number: int) -> list[str]:
    """The generated text first, then the curated ones: Unicode, 8-bit, ASCII."""
    folders = "/".join(str(number)[:-1]) or "0"
    return [
        f"cache/epub/{number}/pg{number}.txt",
        f"cache/epub/{number}/pg{number}.txt.utf8",
        f"{number}/pg{number}.txt",
        *(f"{folders}/{number}/{number}{suffix}.txt" for suffix in ("-0", "-8", "")),
    ]


def _cache_name(source: str) -> str:
    number = book_number(source)
    if number is not None:
        return f"pg{number}.txt"
    url = source.strip()
    address = web_address(url)
    stem = re.sub(r"[^a-z0-9]+", "-", Path(address.path if address else "").stem.lower())[:40].strip("-")
    digest = hashlib.sha256(url.encode("utf-8", "replace")).hexdigest()[:12]
    return f"{stem or 'book'}-{digest}.txt"


def mirrors() -> list[str]:
    listed = environment().gutenberg_mirror or list(DEFAULT_MIRRORS)
    for mirror in listed:
        if web_address(mirror) is None or is_main_site(mirror):
            raise DownloadError(
                f"{MIRROR_SETTING} holds {mirror!r}. Set it to the http(s) address of a mirror "
                "(the main site blocks scripts), or unset it."
            )
    return [mirror.rstrip("/") for mirror in listed]


def _from_mirrors(number: int) -> bytes:
    hosts = mirrors()
    failures: dict[str, TransferError] = {}
    for mirror in hosts:
        try:
            return _from_mirror(mirror, number, SECONDS_TO_ANSWER / len(hosts))
        except TransferError as failure:
            failures[mirror] = failure
    raise _explain(number, failures)


def _from_mirror(mirror: str, number: int, seconds_to_answer: float) -> bytes:
    """A missing or spoilt file leads to the next path; a server in trouble is left alone."""
    faults = []
    for path in mirror_paths(number):
        try:
            body = download(f"{mirror}/{path}", seconds_to_answer)
        except Missing:
            seconds_to_answer = STALL_SECONDS  # it has shown that it is there
            continue
        fault = find_fault(body)
        if fault is None:
            return body
        faults.append(fault)
    raise TransferError(faults[0]) if faults else Missing("has no such book")


def _explain(number: int, failures: dict[str, TransferError]) -> DownloadError:
    causes = "; ".join(f"{mirror} {failure}" for mirror, failure in failures.items())
    fix = f"set {MIRROR_SETTING} to another mirror, or download the text yourself and ingest the file."
    answers = [failure for failure in failures.values() if not isinstance(failure, Silent)]
    if not answers:
        return NoMirrorError(f"No Gutenberg mirror answered: {causes}.", hint=f"Check your connection, {fix}")
    if all(isinstance(failure, Missing) for failure in answers):
        return DownloadError(
            f"Gutenberg book {number} was not found as plain text: {causes}. "
            f"Check the number at https://www.gutenberg.org/ebooks/{number}."
        )
    return DownloadError(f"Could not download book {number}: {causes}.", hint=f"Try again later, {fix}")


def _from_url(url: str) -> bytes:
    if web_address(url) is None:
        raise DownloadError(f"{url!r} is not a book number or an http(s) URL. Give one, such as 1661.")
    if is_main_site(url):
        raise DownloadError(f"{url} names no book. Give the book's number, such as 1661.")
    try:
        body = download(url, SECONDS_TO_ANSWER)
        if fault := find_fault(body):
            raise TransferError(fault)
    except TransferError as failure:
        raise DownloadError(
            f"Could not download {url}: the server {failure}. "
            "Check that the address leads to a plain text file, or save the text and ingest the file."
        ) from failure
    return body
