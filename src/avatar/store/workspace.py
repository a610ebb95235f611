"""Where everything lives, and finding a book by what the user typed."""

import difflib
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from avatar.console import note, warn
from avatar.files import replace_file
from avatar.schemas.errors import AvatarError
from avatar.settings import environment
from avatar.store.book import BookFiles, digest
from avatar.text.prose import fold, listed

BOOK_ID = re.compile(r"(?=[ -~]+$|.{1,50}$)[^\W_](?:[\w.-]{0,78}[\w-])?")


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def at(cls, home: str | os.PathLike[str] | None = None) -> "Workspace":
        root = Path(home or environment().home).expanduser().resolve()
        if root.is_file():
            raise AvatarError(
                f"The workspace {root} is a file.", hint="Set AVATAR_HOME to a folder.", path=root
            )
        return cls(root)

    @property
    def raw(self) -> Path:
        return self.root / "data" / "raw"

    @property
    def users(self) -> Path:
        return self.root / "data" / "users"

    def book(self, book_id: str) -> BookFiles:
        """The files of this id, whether or not they exist yet."""
        if not BOOK_ID.fullmatch(book_id):
            raise AvatarError(
                f"{book_id!r} cannot be a book id. Use up to 80 letters, digits and hyphens, such as my-book."
            )
        return BookFiles(self.root, book_id)

    @contextmanager
    def alone(self, what: str, *, quietly: bool = False) -> Iterator[None]:
        """Keep other threads and processes from `what`. The lock ends with its holder, even on kill -9."""
        folder = self.root / "data" / "locks"
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / f"{digest(what)}.lock", thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            if not quietly:
                note(f"Waiting for another run to finish with {what}")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def book_from(self, source: str) -> BookFiles | None:
        """The book that a source last proved to be, found without reading every manifest of a library."""
        path = self._source_note(source)
        book_id = path.read_text("utf-8", "replace") if path.is_file() else ""
        book = self.book(book_id) if BOOK_ID.fullmatch(book_id) else None
        return book if book and book.exists else None

    def note_source(self, source: str, book_id: str | None) -> None:
        if book_id:
            replace_file(self._source_note(source), book_id)
        else:
            self._source_note(source).unlink(missing_ok=True)

    def _source_note(self, source: str) -> Path:
        return self.root / "data" / "sources" / digest(source)

    def books(self) -> list[BookFiles]:
        manifests = sorted(self.root.glob("data/processed/*/manifest.json"))
        return [BookFiles(self.root, path.parent.name) for path in manifests]

    def readable_books(self) -> list[BookFiles]:
        """One book with a damaged manifest does not shut the others away."""
        readable = []
        for book in self.books():
            try:
                book.manifest  # noqa: B018
                readable.append(book)
            except AvatarError as error:
                warn(str(error))
        return readable

    def series_with(self, book_ids: Collection[str | None]) -> list[BookFiles]:
        """The series that hold any of these books."""
        return [
            series
            for series in self.books()
            if b'"ids"'
            in (series.folder / "manifest.json").read_bytes()  # quicker than parsing a library's worth
            and any(part.book in book_ids for part in series.manifest.parts)
        ]

    def find_book(self, name: str) -> BookFiles:
        """The book with this id or Gutenberg number, or the only one with these title words or file name."""
        books = self.books()
        if exact := [book for book in books if book.id == name]:
            return exact[0]
        readable = self.readable_books()
        if series := [book for book in readable if book.manifest.parts and book.manifest.title == name]:
            return series[0]
        matches = [
            book
            for book in readable
            if name == book.manifest.source or f" {fold(name)} " in f" {fold(book.manifest.title)} "
        ] or [book for book in readable if Path(book.manifest.source).stem == name]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise AvatarError(
                f"{name!r} fits {listed([book.id for book in matches])}. Give one of these ids."
            )
        if not books:
            raise self.empty()
        near = difflib.get_close_matches(name, [book.id for book in books], n=5, cutoff=0)
        raise AvatarError(f"There is no book {name!r}. The nearest ids: {', '.join(near)}.")

    def empty(self) -> AvatarError:
        return AvatarError(
            f"There are no books in {self.root}.",
            hint="Add one with `avatar ingest 1661`, or set AVATAR_HOME.",
            path=self.root,
        )
