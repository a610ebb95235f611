"""An `avatar ingest` in a child process, and how far it has come."""

import os
import re
import subprocess
import sys
import threading
from pathlib import PurePath

from avatar.files import replace_file
from avatar.flows.sources import resolve
from avatar.schemas.manifest import STAGES, Stage
from avatar.store.book import BookFiles, digest
from avatar.store.workspace import Workspace
from avatar.text.prose import slug

COUNT = re.compile(r"\d+ of \d+, about .+ left$")


class Ingestion:
    def __init__(
        self,
        workspace: Workspace,
        source: str,
        llm: str | None,
        character_id: str | None,
        until: Stage,
        through: int | None,
    ) -> None:
        self.workspace, self.character_id = workspace, character_id
        self.source, known = resolve(workspace, source, None)
        self._book_id = known if known == source.strip() else None  # a file may now hold another book
        self.stages = STAGES[: STAGES.index(until) + 1]
        self.log: list[str] = []
        self.stopped = False
        options = {"until": until, "llm": llm, "character": character_id, "through": through}
        given = [f"--{name}={value}" for name, value in options.items() if value is not None]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "avatar", "ingest", *given, "--", source.strip()],
            env={**os.environ, "AVATAR_HOME": str(workspace.root), "TTY_COMPATIBLE": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        with self._process:
            for line in self._process.stderr or ():
                self.log.append(line.rstrip())

    @property
    def running(self) -> bool:
        return self._reader.is_alive()

    @property
    def failure(self) -> str | None:
        if self.running or self.stopped or self._process.returncode == 0:
            return None
        _, found, cause = "\n".join(["", *self.log]).rpartition("\nError: ")
        return cause if found else f"It ended with status {self._process.returncode}. The log may say why."

    @property
    def book(self) -> BookFiles | None:
        """Known once the text has been split into chapters."""
        return self.workspace.book(self._book_id) if self._book_id else self.workspace.book_from(self.source)

    @property
    def stages_done(self) -> int:
        if not self.running and self._process.returncode == 0:
            return len(self.stages)
        if (book := self.book) is None:
            return 0
        due = (number for number, stage in enumerate(self.stages) if not self._holds(book, stage))
        return next(due, len(self.stages))

    def _holds(self, book: BookFiles, stage: Stage) -> bool:
        if stage in ("profile", "arc"):
            owners = [self.character_id] if self.character_id else book.profiled()
            return any(book.is_up_to_date(f"{stage}:{owner}") for owner in owners)
        if stage == "read":  # its tables are saved many times on the way
            return book.is_up_to_date(stage) and not book.manifest.steps[stage].counts["under_way"]
        return stage == "download" or book.is_up_to_date(stage)

    @property
    def count(self) -> str:
        """The latest report, less its label, which may hold a name from late in the book."""
        found = COUNT.search(self.log[-1]) if self.log else None
        return found[0] if found else ""

    def stop(self) -> None:
        """What is finished stays, and the next run goes on from there."""
        if self.running:
            self.stopped = True
            self._process.terminate()
            self._reader.join(timeout=10)


def keep_upload(workspace: Workspace, name: str, content: bytes) -> str:
    """Save a file that came from the browser, and return its path."""
    given = PurePath(name)
    path = workspace.raw / "uploads" / digest(content)[:12] / f"{slug(given.stem) or 'book'}{given.suffix}"
    replace_file(path, content)
    return str(path)
