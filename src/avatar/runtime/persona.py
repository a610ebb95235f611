"""A character that can be talked to."""

import os
from collections.abc import Callable, Collection, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property

from avatar.console import warn
from avatar.llm.base import Backend
from avatar.memory.user_memory import PARTS as MEMORY_PARTS
from avatar.runtime.record import TurnRecord
from avatar.runtime.turn import Session
from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import Profile
from avatar.schemas.story import Evidence
from avatar.schemas.user import Turn
from avatar.store.search import Search
from avatar.story.position import Bookmark, read_position
from avatar.story.view import Story, View
from avatar.text.language import ENGLISH, detect_language
from avatar.text.prose import tidy_message

PARTS = ("recall", "beliefs", "rules", "spoilers", "voice", "few_shot", "reminder", *MEMORY_PARTS)
FORMER_PARTS = ("rehearsal", "diction")  # still accepted; the first is now few_shot


class Persona:
    """Made by `avatar.load`. Not for use from several threads at once."""

    def __init__(
        self,
        bookmark: Bookmark,
        character_id: str,
        model: Backend | None,
        position: int,
        off: Collection[str] = (),
    ) -> None:
        self._off = {*off, *os.environ.get("AVATAR_OFF", "").replace(",", " ").split()}
        if unknown := sorted(self._off - {*PARTS, *FORMER_PARTS}):
            raise AvatarError(
                f"There is no part {unknown[0]!r} to switch off. The parts are {', '.join(PARTS)}."
            )
        self._bookmark, self._model = bookmark, model
        self._whole = bookmark.files.profile(character_id)
        self._view = View(Story(bookmark.files), position)
        self._current: Session | None = None
        self._starts_anew = False
        self._worker = ThreadPoolExecutor(1)
        self._pending: list[Future[list[str] | None]] = []

    @property
    def name(self) -> str:
        story = self._view.story
        return story.names.of(story.character(self._whole.character_id), self.position)

    @property
    def position(self) -> int:
        """The last chapter that the character has lived through; 0 is before the story."""
        return self._view.position

    @property
    def profile(self) -> Profile:
        """The profile as it stands at the position."""
        return self._view.profile(self._whole)

    @property
    def sources(self) -> list[Evidence]:
        """The passages behind the last reply."""
        why = self._session().why()
        return why.sources if why else []

    def set_narrative_position(self, chapter: int | str) -> None:
        """Move to after this chapter, given by number or heading, and start a new conversation."""
        self._view = View(self._view.story, read_position(chapter, self._bookmark.chapters))
        self.new_conversation()

    def new_conversation(self) -> None:
        """Start afresh, with SOUL.md and USER.md read again. Memories stay."""
        self.wait()
        self._current, self._starts_anew = None, True

    def reply(self, message: str) -> str:
        answer = "".join(self.stream(message)).strip()
        self.wait()
        return answer

    def stream(self, message: str) -> Generator[str, None, None]:
        """The reply, piece by piece. Afterwards the character reflects on it in the background."""
        message = tidy_message(message)
        if not message:
            raise AvatarError("The message is empty. Say something.")
        self.wait()
        session = self._session()
        if session.model.english_only and (language := detect_language(message)) != ENGLISH:
            warn(_english_only(session.model, language))
        try:
            yield from session.turn(message)
        finally:
            self._later(session.reflect)

    def wait(self) -> None:
        """Let the work in the background finish."""
        while self._pending:
            self._pending[0].exception()  # Ctrl-C here leaves it pending
            for failure in self._pending.pop(0).result() or []:
                warn(failure)

    def _later(self, work: Callable[[], list[str] | None]) -> None:
        self._pending.append(self._worker.submit(work))

    @cached_property
    def _search(self) -> Search:
        return Search(self._bookmark.files)

    def _session(self) -> Session:
        if self._model is None:
            raise AvatarError("Chat needs a model, and --llm is none. Use --llm local, or name another.")
        if self._current is None:
            self._model.check()
            parts = self._view, self.profile, self._bookmark, self._search, self._model, self._off
            self._current = Session(*parts, new=self._starts_anew)
        return self._current


def _english_only(model: Backend, language: str) -> str:
    notice = (
        f"{model.name} writes only English. For a reply in {language}, use --llm local "
        "(a 5 GB download), claude-cli, anthropic:MODEL or openai:MODEL."
    )
    korean = "\n이 모델은 영어로만 답합니다. 한국어 답변을 받으려면 위의 --llm 값 가운데 하나를 쓰세요."
    return notice + korean * (language == "Korean")


class Controls:
    """What Avatar's own interfaces need of a persona, beyond its public methods."""

    def __init__(self, persona: Persona) -> None:
        self.persona = persona

    @property
    def view(self) -> View:
        return self.persona._view

    def history(self) -> list[Turn]:
        session = self.persona._session()
        return session.memory.history(session.conversation)

    def why(self) -> TurnRecord | None:
        return self.persona._session().why()

    def prepare(self) -> None:
        """Get ready for the next message in the background."""
        self.persona._later(self.persona._session().prepare)

    def stop_preparing(self) -> None:
        """Drop work that only a next message would need."""
        if self.persona._pending and self.persona._pending[-1].cancel():
            self.persona._pending.pop()
        if self.persona._model:
            self.persona._model.stop_preparing.set()
