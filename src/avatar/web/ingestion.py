"""The reading of a book in a child process, and how far it has come."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path, PurePath

from avatar.files import replace_file
from avatar.flows.removal import remove_book
from avatar.flows.sources import resolve
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import STAGES, Stage
from avatar.store.book import BookFiles, digest
from avatar.store.workspace import Workspace
from avatar.text.prose import slug

COUNT = re.compile(r"\d+ of \d+, about .+ left$")


class Ingestion:
    def __init__(self, workspace: Workspace, given: str, llm: str | None, character_id: str | None) -> None:
        self.workspace, self.given, self.character_id = workspace, given, character_id
        self.source, known = resolve(workspace, given, None)
        self._book_id = known if known == given.strip() else None  # a file may now hold another book
        self._earlier_books = workspace.books()
        self.count = ""  # the latest report, less its label, which may hold a name from late in the book
        self.failure = ""
        self.stopped = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "avatar.web.ingest_child"],
            env={**os.environ, "TTY_COMPATIBLE": "0", "PYTHONIOENCODING": "utf-8:replace"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        wishes = {"llm": llm, "characters": [character_id] if character_id else []}
        self._reader = threading.Thread(target=self._follow, args=[wishes], daemon=True)
        self._reader.start()

    def _follow(self, wishes: dict[str, object]) -> None:
        """The log goes to the terminal, since it is written for one."""
        with self._process as child:
            assert child.stdin and child.stdout and child.stderr
            with suppress(BrokenPipeError), child.stdin:
                json.dump([str(self.workspace.root), self.given, wishes], child.stdin)
            for line in child.stderr:
                print(line, end="", file=sys.stderr)
                self.count = found[0] if (found := COUNT.search(line.rstrip())) else ""
            cause = child.stdout.read().strip()
        if self.stopped:
            return
        if child.returncode:
            self.failure = cause or "It ended unexpectedly. The window in which Avatar was started says more."
            if (book := self.book) and book not in self._earlier_books and not book.is_up_to_date("index"):
                with suppress(AvatarError):
                    remove_book(book, keep_yours=True)  # nothing can be done with it
        self.drop_unused_upload()

    def drop_unused_upload(self) -> None:
        path = Path(self.source)
        is_used = any(each.manifest.source == self.source for each in self.workspace.readable_books())
        if path.parent.parent == _uploads(self.workspace) and not is_used:
            shutil.rmtree(path.parent, ignore_errors=True)

    @property
    def running(self) -> bool:
        return self._reader.is_alive()

    @property
    def book(self) -> BookFiles | None:
        """Known once the text has been split into chapters."""
        return self.workspace.book(self._book_id) if self._book_id else self.workspace.book_from(self.source)

    @property
    def stages_done(self) -> int:
        if not self.running and self._process.returncode == 0:
            return len(STAGES)
        if (book := self.book) is None:
            return 0
        due = (number for number, stage in enumerate(STAGES) if not self._is_done(book, stage))
        return next(due, len(STAGES))

    def _is_done(self, book: BookFiles, stage: Stage) -> bool:
        if stage in ("profile", "arc"):
            owners = [self.character_id] if self.character_id else book.profiled()
            return any(book.is_up_to_date(f"{stage}:{owner}") for owner in owners)
        if stage == "read":  # its tables are saved many times on the way
            return book.is_up_to_date(stage) and not book.manifest.steps[stage].counts["under_way"]
        return stage == "download" or book.is_up_to_date(stage)

    def stop(self) -> None:
        """What is finished stays, and the next run goes on from there."""
        if self.running:
            self.stopped = True
            self._process.terminate()
            self._reader.join(timeout=10)


def _uploads(workspace: Workspace) -> Path:
    return (workspace.raw / "uploads").resolve()


def keep_upload(workspace: Workspace, name: str, content: bytes) -> str:
    """Save a file that came from the browser, and return its path."""
    given = PurePath(name)
    path = _uploads(workspace) / digest(content)[:12] / f"{slug(given.stem) or 'book'}{given.suffix}"
    replace_file(path, content)
    return str(path)
