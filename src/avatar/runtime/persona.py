"""A character that can be talked to."""

from collections.abc import Callable, Collection, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cached_property, partial

from avatar.console import warn
from avatar.llm.base import Backend
from avatar.memory.user_memory import PARTS as MEMORY_PARTS
from avatar.runtime.record import TurnRecord
from avatar.runtime.scene import NO_PLAY, Play
from avatar.runtime.turn import Session
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import Profile
from avatar.schemas.story import Evidence
from avatar.schemas.user import Turn
from avatar.settings import environment
from avatar.store.search import Search
from avatar.store.users.secrets import mask_secrets
from avatar.store.workspace import Workspace
from avatar.story.lookup import find_seat
from avatar.story.marks import Mark
from avatar.story.position import Bookmark
from avatar.story.view import Story, View
from avatar.text.language import ENGLISH, detect_language
from avatar.text.prose import tidy_message

PARTS = ("recall", "beliefs", "rules", "spoilers", "voice", "few_shot", "reminder", *MEMORY_PARTS)


class Persona:
    """Made by `avatar.load`. Not for use from several threads at once."""

    def __init__(
        self,
        bookmark: Bookmark,
        character_id: str,
        model: Backend | None,
        mark: Mark,
        off: Collection[str] = (),
    ) -> None:
        self._off = {*off, *environment().off}
        if unknown := sorted(self._off - {*PARTS}):
            raise AvatarError(
                f"There is no part {unknown[0]!r} to switch off. The parts are {', '.join(PARTS)}."
            )
        self._bookmark, self._model = bookmark, model
        self._whole = bookmark.files.profile(character_id)
        self._view = View(Story(bookmark.files), *mark)
        self._current: Session | None = None
        self._starts_anew = self._is_apart = False
        self._play = NO_PLAY
        self._made_from = self._state()
        self._worker = ThreadPoolExecutor(1)
        self._pending: list[Future[list[str] | None]] = []

    @property
    def name(self) -> str:
        return self._view.name_of(self._view.story.character(self._whole.character_id))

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
        """Move to a place, given as for `--at`, and start a new conversation."""
        self._view = View(self._view.story, *self._bookmark.mark(chapter))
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
        return self._stream(TurnRecord(message=message))

    def _stream(self, record: TurnRecord) -> Generator[str, None, None]:
        record.message = mask_secrets(tidy_message(record.message))
        if not record.message:
            raise AvatarError("The message is empty. Say something.")
        self.wait()
        self._catch_up()
        session = self._session()
        if session.model.english_only and (language := detect_language(record.message)) != ENGLISH:
            warn(_english_only(session.model, language))
        try:
            yield from session.turn(record)
        finally:
            self._later(session.reflect)

    def wait(self) -> None:
        """Let the work in the background finish."""
        while self._pending:
            self._pending[0].exception()  # Ctrl-C here leaves it pending
            for failure in self._pending.pop(0).result() or []:
                warn(failure)

    def _state(self) -> list[object]:
        steps = self._bookmark.files.manifest.steps
        return [steps.get(name) for name in ("chapters", "dialogues", "read")]

    def _catch_up(self) -> None:
        """Take in corrections and new notes. If the text itself has changed, the old one stays."""
        files = self._bookmark.files
        state = self._state() if files.exists else self._made_from
        if state == self._made_from or not (
            files.is_up_to_date("dialogues") and files.text() == self._view.story.text
        ):
            return
        story, key = Story(files), self._whole.character_id
        if story.chapters == self._view.story.chapters and any(
            key == each.character_id for each in story.cast
        ):
            self._whole = files.profile(key) if key in files.profiled() else self._whole
            self._view, self._made_from = View(story, *self._view.mark), state
            self._current, self._starts_anew = None, self._starts_anew and self._current is None

    def _later(self, work: Callable[[], list[str] | None]) -> None:
        self._pending.append(self._worker.submit(copy_context().run, work))  # it stops with its caller

    @cached_property
    def _search(self) -> Search:
        return Search(self._bookmark.files)

    def _session(self) -> Session:
        if self._model is None:
            raise AvatarError("Chat needs a model.", hint="--llm is none. Use --llm local, or name another.")
        if self._current is None:
            self._model.check()
            parts = self._view, self.profile, self._bookmark, self._search, self._model, self._off
            self._current = Session(*parts, new=self._starts_anew, apart=self._is_apart, play=self._play)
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

    def __init__(self, persona: Persona, *, apart: bool = False, play: Play = NO_PLAY) -> None:
        """A persona `apart` is given its history with each record, and resumes none. So is one in a scene."""
        self.persona = persona
        persona._is_apart |= apart or bool(play)
        persona._play = play or persona._play

    @property
    def session(self) -> Session:
        return self.persona._session()

    def stream(self, record: TurnRecord) -> Generator[str, None, None]:
        return self.persona._stream(record)

    @property
    def view(self) -> View:
        return self.persona._view

    @property
    def bookmark(self) -> Bookmark:
        return self.persona._bookmark

    @property
    def me(self) -> Character:
        """As in the tables."""
        return self.view.story.character(self.persona._whole.character_id)

    def history(self) -> list[Turn]:
        session = self.persona._session()
        return session.memory.history(session.conversation)

    def why(self) -> TurnRecord | None:
        return self.persona._session().why()

    def prepare(self) -> None:
        """Get ready for the next message in the background."""
        self.persona._later(self.persona._session().prepare)

    def pass_on(self, message: str, listener: "Controls") -> None:
        """Have another overhear the message that this persona has just answered, in the background."""
        self.persona._later(partial(listener.session.overhear, message, self.session))

    def stop_preparing(self) -> None:
        """Drop work that only a next message would need."""
        if self.persona._pending and self.persona._pending[-1].cancel():
            self.persona._pending.pop()
        if self.persona._model:
            self.persona._model.stop_preparing.set()


def open_persona(
    workspace: Workspace,
    name: str,
    book: str | None,
    at: int | str | None,
    user: str,
    model: Backend | None,
    off: Collection[str] = (),
) -> Persona:
    """`name` may carry its own book and position, as in `BOOK/NAME@N`."""
    files, character, own = find_seat(workspace, name, book)
    bookmark = Bookmark(files, user)
    return Persona(bookmark, character.character_id, model, bookmark.mark(at if own is None else own), off)
