"""Opens Chroma: a server if AVATAR_CHROMA_URL names one, else the workspace's folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from avatar.schemas.errors import AvatarError
from avatar.settings import environment
from avatar.store.transfer import web_address

DATABASE = "chroma.sqlite3"


class DamagedIndexError(AvatarError):
    """Chroma's files cannot be read, or do not hold what was put in."""


def server_url() -> str:
    return environment().chroma_url


def looks_sound(folder: Path) -> bool:
    """A glance that does not load Chroma."""
    if server_url():
        return True
    if not (folder / DATABASE).is_file():
        return False
    with (folder / DATABASE).open("rb") as file:
        return file.read(15) == b"SQLite format 3"


@contextmanager
def opened(folder: Path) -> Iterator[Any]:
    """A client. The folder is not safe between processes, so it is open to one at a time, and briefly."""
    import chromadb
    from chromadb.config import Settings

    settings = Settings(anonymized_telemetry=False)
    if server_url():
        with _from_server(settings) as client:
            yield client
        return
    with _lock(folder):
        try:
            with chromadb.PersistentClient(folder, settings) as client:  # type: ignore[attr-defined]
                yield client
        except (KeyboardInterrupt, SystemExit, AvatarError):
            raise
        except BaseException as error:  # a panic in Chroma's Rust is not an Exception
            chromadb.api.client.SharedSystemClient.clear_system_cache()  # type: ignore[attr-defined]
            if any(sign in str(error) for sign in ("disk is full", "No space left", "readonly", "disk I/O")):
                raise AvatarError(
                    f"Could not write the index in {folder}. Check the disk's space and permissions.",
                    path=folder,
                ) from error
            raise DamagedIndexError(
                f"The index in {folder} is damaged ({error}). Delete that folder.", path=folder
            ) from error


def wipe(folder: Path) -> None:
    """Start the folder afresh. Each book's index is made again when it is next needed."""
    with _lock(folder):
        shutil.rmtree(folder, ignore_errors=True)


def _lock(folder: Path) -> FileLock:
    locks = folder.parent / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    return FileLock(locks / "vectordb.lock")


@contextmanager
def _from_server(settings: Any) -> Iterator[Any]:
    import chromadb
    import httpx

    url = server_url()
    if web_address(url) is None:
        raise AvatarError(f"AVATAR_CHROMA_URL is {url!r}. Write it as http://HOST:PORT, or unset it.")
    try:
        yield chromadb.HttpClient(url.rstrip("/"), settings=settings)
    except (httpx.HTTPError, ValueError, chromadb.errors.ChromaError) as error:
        raise AvatarError(
            f"The Chroma server at {url} failed ({error}).", hint="Start it, or unset AVATAR_CHROMA_URL."
        ) from error
