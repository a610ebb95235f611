"""What every axis works with: the book, the character, and the three who are compared."""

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

from avatar.evaluation.trials import AVATAR, NAME_ONLY, PLAIN_RETRIEVAL
from avatar.extractors.annotated_book import AnnotatedBook
from avatar.files import replace_file
from avatar.flows.recipes import recipe
from avatar.llm.base import Backend
from avatar.llm.cache import CachedModel
from avatar.runtime.prompt import passage_words
from avatar.runtime.record import TurnRecord
from avatar.runtime.turn import Session
from avatar.schemas.model import Message
from avatar.schemas.profile import Profile
from avatar.store.book import digest
from avatar.store.search import Search
from avatar.store.users import UserStore
from avatar.story.position import Bookmark
from avatar.story.view import View
from avatar.templates import render
from avatar.text.prose import plain
from avatar.text.windows import WINDOW_WORDS

Item = TypeVar("Item")

REPLY_WORDS = 36  # every arm is heard for as long, which is also what keeps a run short
SCRIPTS: dict[str, Any] = tomllib.loads(Path(__file__).with_name("scripts.toml").read_text("utf-8"))


@dataclass
class StoppedClock:
    now: datetime = datetime(2026, 1, 1, 12, tzinfo=UTC)

    def __call__(self) -> datetime:
        return self.now


class Harness:
    def __init__(self, view: View, whole: Profile, model: Backend) -> None:
        self.view, self.whole, self.model = view, whole, model
        self.files, self.profile = view.story.files, view.profile(whole)
        self.me = view.story.character(whole.character_id)
        self.judge = CachedModel(model, self.files.answers)
        place = {"position": view.position, "is_end": view.position == view.story.end}
        self.baseline_prompt = render(
            __file__, "baseline", name=self.profile.name, title=view.story.title, **place
        )
        played = model.name, model.budget, view.position, digest(self.profile.model_dump_json())
        self.subject = recipe(Harness, *played)

    @cached_property
    def annotated(self) -> AnnotatedBook:
        return AnnotatedBook(self.files.book(), self.files.dialogue(), self.view.story.scenes)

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
                return own_words(session, message, words)

        return self.kept((self.subject, message, words), ask)

    def name_only(self, message: str, words: int = REPLY_WORDS, history: Sequence[Sequence[str]] = ()) -> str:
        messages = [Message("system", self.baseline_prompt)]
        for said, reply in history:
            messages += [Message("user", said), Message("assistant", reply)]
        messages.append(Message("user", message))

        def ask() -> str:
            return opening(self.model.stream(messages, max_tokens=3 * words), words)

        return self.kept((self.model.name, messages, words), ask)

    def plain_retrieval(self, message: str, words: int = REPLY_WORDS) -> str:
        """The windows nearest by embedding, up to the position, in as many words as Avatar may use."""
        count = -(-passage_words(self.model) // WINDOW_WORDS)
        nearest = (
            self.search.windows[each]
            for each in self.search.index.nearest(message, self.view.position, count)
        )
        passages = [plain(self.search.text[each.start : each.end]) for each in nearest]
        return self.name_only(render(__file__, "retrieval", passages=passages, message=message), words)

    @property
    def arms(self) -> dict[str, Callable[..., str]]:
        return {AVATAR: self.avatar, PLAIN_RETRIEVAL: self.plain_retrieval, NAME_ONLY: self.name_only}


def own_words(session: Session, message: str, words: int) -> str:
    """The opening of what the model wrote, without any notice. A withheld reply is empty."""
    opening(session.turn(TurnRecord(message=message)), words)
    reply = session.unreflected.reply if session.unreflected else ""
    return opening((piece for piece in [reply]), words)


def opening(pieces: Iterator[str], words: int) -> str:
    """A reply's first words, with its line breaks. The model is stopped there."""
    reply = ""
    with closing(pieces):  # type: ignore[type-var]
        for piece in pieces:
            reply += piece
            if len(parts := reply.split(maxsplit=words)) > words:
                return reply.removesuffix(parts[-1]).strip()
    return reply.strip()
