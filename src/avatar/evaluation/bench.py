"""What every axis works with: the book, the character, and the two who are compared."""

import json
import random
import tempfile
import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from avatar.extractors.reading import Reading
from avatar.files import replace_file
from avatar.flows.job import recipe
from avatar.llm.base import Backend
from avatar.llm.remembering import Remembering
from avatar.runtime.position import Bookmark
from avatar.runtime.session import Session
from avatar.runtime.view import View
from avatar.schemas.model import Message
from avatar.schemas.profile import Profile
from avatar.store.book import digest
from avatar.store.search import Search
from avatar.store.users import UserStore
from avatar.templates import render

Item = TypeVar("Item")

REPLY_WORDS = 36  # both sides are heard for as long, which is also what keeps a run short
SCRIPTS: dict[str, Any] = tomllib.loads(Path(__file__).with_name("scripts.toml").read_text("utf-8"))


@dataclass
class StoppedClock:
    now: datetime = datetime(2026, 1, 1, 12, tzinfo=UTC)

    def __call__(self) -> datetime:
        return self.now


class Bench:
    def __init__(self, view: View, whole: Profile, model: Backend) -> None:
        self.view, self.whole, self.model = view, whole, model
        self.files, self.profile = view.story.files, view.profile(whole)
        self.me = view.story.character(whole.character_id)
        self.judge = Remembering(model, self.files.answers)
        self.baseline_prompt = render(__file__, "baseline", name=self.profile.name, title=view.story.title)
        played = model.name, model.budget, view.position, digest(self.profile.model_dump_json())
        self.subject = recipe(["runtime/**/*", "store/search.py"], *played)

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.files.book(), self.files.dialogue(), self.view.story.scenes)

    @cached_property
    def search(self) -> Search:
        return Search(self.files)

    def sample(self, items: Sequence[Item], count: int) -> list[Item]:
        """The same at every run, and a larger count takes in the smaller."""
        return random.Random(0).sample(items, len(items))[:count]

    def kept(self, key: object, make: Callable[[], Item]) -> Item:
        """A result that is made once, so that a stopped run resumes. It must be plain JSON."""
        path = self.files.answers / f"eval-{digest(repr(key))}.json"
        try:
            result: Item = json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            result = make()
            replace_file(path, json.dumps(result))
        return result

    @contextmanager
    def session(
        self, off: Collection[str] = (), profile: Profile | None = None, clock: StoppedClock | None = None
    ) -> Iterator[Session]:
        """With a stranger, who is forgotten afterwards."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            bookmark = Bookmark(self.files, "visitor")
            bookmark.store = UserStore(Path(folder), "visitor", clock or StoppedClock())
            yield Session(
                self.view, profile or self.profile, bookmark, self.search, self.model, off, new=True
            )

    def avatar(self, message: str, words: int = REPLY_WORDS) -> str:
        def ask() -> str:
            with self.session() as session:
                return opening(session.turn(message), words)

        return self.kept((self.subject, message, words), ask)

    def baseline(self, message: str, words: int = REPLY_WORDS, history: Sequence[Sequence[str]] = ()) -> str:
        messages = [Message("system", self.baseline_prompt)]
        for said, reply in history:
            messages += [Message("user", said), Message("assistant", reply)]
        messages.append(Message("user", message))

        def ask() -> str:
            return opening(self.model.stream(messages, max_tokens=3 * words), words)

        return self.kept((self.model.name, messages, words), ask)

    @property
    def arms(self) -> dict[str, Callable[..., str]]:
        return {"avatar": self.avatar, "baseline": self.baseline}


def opening(pieces: Iterator[str], words: int) -> str:
    """A reply's first words, with its line breaks. The model is stopped there."""
    reply = ""
    with closing(pieces):  # type: ignore[type-var]
        for piece in pieces:
            reply += piece
            if len(parts := reply.split(maxsplit=words)) > words:
                return reply.removesuffix(parts[-1]).strip()
    return reply.strip()
