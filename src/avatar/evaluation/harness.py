"""What every axis works with: the book, the character, and the arms that are compared."""

import json
import random
import tempfile
import threading
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from copy import copy
from datetime import UTC, datetime
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from avatar.console import progress
from avatar.evaluation.trials import AVATAR, PLAIN_RETRIEVAL, WHOLE_BOOK, Item, Reply
from avatar.extractors.annotated_book import AnnotatedBook
from avatar.files import replace_file
from avatar.llm.base import Backend
from avatar.llm.stopping import stopped_by
from avatar.runtime.prompt import passage_words
from avatar.runtime.record import TurnRecord
from avatar.runtime.turn import Session
from avatar.schemas.errors import AvatarError
from avatar.schemas.model import Message, Usage, is_capable
from avatar.schemas.profile import Profile
from avatar.store.book import digest
from avatar.store.search import Search
from avatar.store.users import UserStore
from avatar.store.workspace import Workspace
from avatar.story.lookup import find_seat
from avatar.story.marks import read_position
from avatar.story.position import Bookmark
from avatar.story.view import View
from avatar.templates import render
from avatar.text.prose import plain
from avatar.text.windows import WINDOW_WORDS
from avatar.threads import as_finished

Job = TypeVar("Job")
Done = TypeVar("Done")

SMALL_MODELS_WORDS = 60  # it writes slowly, and only wanders after these
NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)
SCRIPTS: dict[str, Any] = tomllib.loads(Path(__file__).with_name("scripts.toml").read_text("utf-8"))


class Harness:
    def __init__(self, view: View, whole: Profile, model: Backend) -> None:
        self.view, self.model = view, model
        self.files, self.profile = view.story.files, view.profile(whole)
        self.me = view.story.character(whole.character_id)
        self.most_words = None if is_capable(model) else SMALL_MODELS_WORDS
        place = {
            "title": view.story.title,
            "position": view.position,
            "is_end": view.position == view.story.end,
        }
        name, briefly = self.profile.name, bool(self.most_words)
        self.baseline_prompt = render(__file__, "baseline", name=name, briefly=briefly, **place)
        played = model.name, model.budget, view.position, digest(self.profile.model_dump_json())
        code = sorted(p for p in Path(__file__).parents[1].rglob("*") if p.suffix in (".py", ".jinja"))
        self.subject = digest(repr(played).encode() + b"".join(each.read_bytes() for each in code))
        self._others: dict[str, Harness] = {"": self}

    def of(self, item: Item) -> "Harness":
        """For the character of this book who is asked the question."""
        if item.character not in self._others:
            _, found, at = find_seat(Workspace.at(), item.character, self.files.id)
            story = self.view.story
            view = View(story, read_position(at, story.chapters)) if at else self.view
            other = Harness(view, self.files.profile(found.character_id), self.model)
            other.search = self.search
            self._others[item.character] = other
        return self._others[item.character]

    @cached_property
    def annotated(self) -> AnnotatedBook:
        return AnnotatedBook(self.files.book(), self.files.dialogue(), self.view.story.scenes)

    @cached_property
    def search(self) -> Search:
        return Search(self.files)

    def sample(self, items: Sequence[Job], count: int) -> list[Job]:
        """The same at every run, and a larger count takes in the smaller."""
        return random.Random(0).sample(items, len(items))[:count]

    def replies(self, axis: str, items: Sequence[Item], arms: Sequence[str]) -> list[Reply]:
        def reply(asked: tuple[str, Item]) -> Reply:
            arm, item = asked
            text, tokens = self.of(item).ask(arm, item.question)
            return Reply(axis=axis, arm=arm, item=item, text=text, prompt_tokens=tokens)

        for harness in {self.of(each) for each in items}:
            if WHOLE_BOOK in arms:
                harness._with_book("")  # before anything is spent
            if {AVATAR, PLAIN_RETRIEVAL} & {*arms}:
                _ = harness.search  # once, and not in each thread
        return side_by_side(f"Replies, {axis}", self.model, reply, list(product(arms, items)))

    def ask(self, arm: str, message: str) -> tuple[str, int]:
        """The reply and its prompt tokens. They are kept, so that a stopped run resumes."""
        prompt = None if arm == AVATAR else self._baseline(arm, message)
        key = (self.model.name, prompt) if prompt else (self.subject, message)
        path = self.files.answers / f"eval-{digest(repr((key, self.most_words)))}.json"
        with suppress(FileNotFoundError, ValueError):
            text, tokens = json.loads(path.read_bytes())
            return text, tokens
        model = self.model
        if model.concurrency > 1:  # calls made side by side are counted apart
            model = copy(model)
            model.usage = Usage()
        before = model.usage.prompt_tokens
        if prompt:
            text = opening(model.stream(prompt, max_tokens=model.reply_tokens), self.most_words)
        else:
            text = self._turn(model, message)
        tokens = model.usage.prompt_tokens - before
        replace_file(path, json.dumps([text, tokens]))
        return text, tokens

    def _turn(self, model: Backend, message: str) -> str:
        """The model's own words to a stranger, who is then forgotten. A withheld reply is empty."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            bookmark, record = Bookmark(self.files, "visitor"), TurnRecord(message=message)
            bookmark.store = UserStore(Path(folder), "visitor", lambda: NOON)
            session = Session(self.view, self.profile, bookmark, self.search, model, (), new=True)
            opening(session.turn(record), self.most_words)
        return opening((piece for piece in [record.reply]), self.most_words)

    def _baseline(self, arm: str, message: str) -> list[Message]:
        if arm == WHOLE_BOOK:
            return self._with_book(message)
        if arm == PLAIN_RETRIEVAL:  # in as many words as Avatar may use
            count = -(-passage_words(self.model) // WINDOW_WORDS)
            found = self.search.index.nearest(message, self.view.position, count)
            nearest = (self.search.windows[each] for each in found)
            passages = [plain(self.search.text[each.start : each.end]) for each in nearest]
            message = render(__file__, "retrieval", passages=passages, message=message)
        return [Message("system", self.baseline_prompt), Message("user", message)]

    def _with_book(self, message: str) -> list[Message]:
        story = self.view.story
        text = "\n\n".join(story.text[each.start : each.end] for each in story.chapters[: self.view.position])
        if (tokens := self.model.likely_tokens(text)) + self.model.reply_tokens > self.model.context:
            raise AvatarError(
                f"The book so far is about {tokens:,} tokens, and {self.model.name} has a context of "
                f"{self.model.context:,}. Give an earlier --at, or leave out the arm {WHOLE_BOOK!r}."
            )
        system = render(__file__, "whole_book", text=text, name=self.profile.name)
        return [Message("system", system), Message("user", message)]


def side_by_side(label: str, model: Backend, work: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
    """The results in the jobs' order, with as many under way as the model allows."""
    abandoned, done = threading.Event(), {}

    def stoppable(job: Job) -> Done:
        with stopped_by(abandoned):
            return work(job)

    try:
        with progress(label, len(jobs)) as advance:
            for number, result in as_finished(model.concurrency, stoppable, jobs):
                done[number] = result
                advance()
    finally:
        abandoned.set()
    return [done[number] for number in range(len(jobs))]


def opening(pieces: Iterator[str], words: int | None) -> str:
    """A reply's first words, or with None all of it. The model is stopped there."""
    reply = ""
    with closing(pieces):  # type: ignore[type-var]
        for piece in pieces:
            reply += piece
            if words and len(parts := reply.split(maxsplit=words)) > words:
                return reply.removesuffix(parts[-1]).strip()
    return reply.strip()
