"""What the pages share while the server runs, across reruns and browser tabs."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

from avatar.console import stderr
from avatar.llm.select import save_choice, select_model
from avatar.runtime.persona import Persona
from avatar.runtime.room import Group
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles
from avatar.store.users import UserStore
from avatar.store.workspace import Workspace
from avatar.story.marks import Mark
from avatar.story.position import Bookmark
from avatar.story.view import Story, View
from avatar.web.ingestion import Ingestion
from avatar.web.worker import Worker


@dataclass(frozen=True)
class OpenBook:
    story: Story
    bookmark: Bookmark


class Site:
    def __init__(self, workspace: Workspace, user: str, llm: str | None) -> None:
        self.workspace, self.llm = workspace, llm
        self.store = UserStore(workspace.users, user)
        self.user = self.store.user
        self.model = select_model(llm)
        self.ingestion: Ingestion | None = None
        self._model_in_use = threading.Lock()
        self._speaking = WeakKeyDictionary[Persona | Group, threading.Lock]()
        self._closing = threading.Event()
        self._books = lru_cache(4)(self._read_book)
        self._personas = lru_cache(4)(self._make_persona)

    @property
    def model_name(self) -> str:
        return self.model.name if self.model else "none"

    def choose(self, name: str) -> None:
        """From now on the saved choice holds, for the ingestions that the app starts too."""
        self.model, self.llm = save_choice(name), None
        os.environ.pop("AVATAR_LLM", None)
        self._personas.cache_clear()

    def book(self, files: BookFiles) -> OpenBook:
        """Read again whenever an ingestion has changed the manifest."""
        return self._books(files, files.manifest.model_dump_json())

    def _read_book(self, files: BookFiles, _manifest: str) -> OpenBook:
        return OpenBook(Story(files), Bookmark(files, self.user))

    def persona(self, view: View, character_id: str) -> Persona:
        return self._personas(self.book(view.story.files), character_id, view.mark)

    def _make_persona(self, book: OpenBook, character_id: str, mark: Mark) -> Persona:
        return Persona(book.bookmark, character_id, self.model, mark)

    @contextmanager
    def using_model(self, speaker: Persona | Group | None = None) -> Iterator[Worker]:
        """Pages take turns with one speaker, and with a model that answers one call at a time."""
        with Worker(self._closing) as worker:
            if speaker:
                worker.hold(self._speaking.setdefault(speaker, threading.Lock()))
            if self.model and self.model.concurrency == 1:
                worker.hold(self._model_in_use)
            if speaker:
                worker.afterwards(speaker.wait)
            yield worker

    def settle(self, speaker: Persona | Group) -> bool:
        """Let the characters reflect on a reply. Returns whether they could; the terminal is told why not."""
        with stderr.capture() as warnings:
            speaker.wait()
        print(warnings.get(), end="", file=sys.stderr)
        return not warnings.get()

    @property
    def is_ingesting(self) -> bool:
        return bool(self.ingestion and self.ingestion.running)

    def ingest(self, source: str, character_id: str | None = None) -> None:
        if self.is_ingesting:
            raise AvatarError("A book is being read already. Wait for it, or stop it.")
        if self.ingestion and self.ingestion.given != source:
            self.dismiss_ingestion()
        self.ingestion = Ingestion(self.workspace, source, self.llm, character_id)

    def dismiss_ingestion(self) -> None:
        if run := self.ingestion:
            run.stop()
            run.drop_unused_upload()
        self.ingestion = None

    def close(self) -> None:
        self._closing.set()
        self.dismiss_ingestion()
