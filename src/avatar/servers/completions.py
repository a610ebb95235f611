"""Answers clients' conversations, one request at a time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from functools import lru_cache

from avatar.llm.base import Backend
from avatar.llm.stopping import StoppedError, raise_if_stopped, stopped_by, wait_until
from avatar.runtime.persona import Controls, Persona
from avatar.runtime.record import TurnRecord
from avatar.runtime.scene import NO_PLAY, Play
from avatar.schemas.errors import AvatarError
from avatar.servers.chores import chore_prompt, do_chore
from avatar.servers.client_scene import read_scene
from avatar.servers.history import find_branch, read_exchanges
from avatar.servers.protocol import ApiError, ChatRequest, Ending
from avatar.store.book import BookFiles
from avatar.store.users import UserStore
from avatar.store.workspace import Workspace
from avatar.story.lookup import find_seat
from avatar.story.marks import Mark
from avatar.story.position import Bookmark
from avatar.story.view import Story, View
from avatar.text.prose import slug

GO_ON = "(The visitor waits for you to go on.)"  # where the history ends with the character's turn


class Completions:
    def __init__(self, workspace: Workspace, user: str, model: Backend) -> None:
        self.workspace, self.user, self.model = workspace, user, model
        self.store = UserStore(workspace.users, user)
        self._model_in_use = threading.Lock()
        self._stop_reflecting = threading.Event()  # on the last reply that was finished
        self._persona = lru_cache(8)(self._make_persona)

    def model_ids(self) -> list[str]:
        """Of those whom the user has met. With no saved progress, of the first who can be met."""
        ids = []
        for files in self.workspace.readable_books():
            if files.profiled() and files.is_up_to_date("dialogues"):
                story, saved = Story(files), Bookmark(files, self.user).saved
                positions = range(1, story.end + 1) if saved is None else [saved]
                ids += next(filter(None, (_ids_at(View(story, each)) for each in positions)), [])
        return ids

    def find(self, model_id: str) -> tuple[BookFiles, str, Mark]:
        """Unlike the usual error, this suggests no names, which could come from later chapters."""
        try:
            files, character, given = find_seat(self.workspace, model_id, None)
            bookmark = Bookmark(files, self.user)
            mark = bookmark.saved_mark if given is None else bookmark.mark(given)
        except AvatarError as error:
            message = f"There is no model {model_id[:200]!r}. Take one from /v1/models, with any @N."
            raise ApiError(404, message, "model_not_found", "model") from error
        if mark is None:
            message = (
                f"Avatar needs your place in {files.id}. Use the model {model_id[:200]}@N, where N is the "
                f"last chapter that you have read (0 to {len(bookmark.chapters)}), "
                f"or run `avatar progress {files.id} N`."
            )
            raise ApiError(400, message, "position_needed", "model")
        return files, character.character_id, mark

    def _make_persona(
        self, files: BookFiles, character_id: str, mark: Mark, _text: str, play: Play = NO_PLAY
    ) -> Controls:
        persona = Persona(Bookmark(files, self.user), character_id, self.model, mark)
        return Controls(persona, apart=True, play=play)

    def answer(
        self, request: ChatRequest, emit: Callable[[str | Ending], None], is_gone: threading.Event
    ) -> None:
        """Emits the reply's pieces, and then its ending. Raises StoppedError if the client has gone."""
        files, character_id, mark = self.find(request.model)
        with stopped_by(is_gone), self._holding_the_model():
            seat = files, character_id, mark, repr(files.manifest.steps["chapters"])
            controls = self._persona(*seat)
            before = astuple(self.model.usage)
            try:
                if prompt := chore_prompt(request, controls.persona.name, self.model):
                    emit(do_chore(prompt, controls.view, self.model, request.limit))
                else:
                    record = self._record(request, f"{files.id}/{character_id}@{mark.position}")
                    if play := read_scene(request, controls.view, controls.me, self.model):
                        controls = self._persona(*seat, play)
                    before = astuple(self.model.usage)  # reading the scene is no part of the reply
                    with closing(controls.stream(record)) as pieces:
                        for piece in pieces:
                            raise_if_stopped()
                            emit(piece)
                _, read, written = (
                    now - then for now, then in zip(astuple(self.model.usage), before, strict=True)
                )
                self._stop_reflecting = is_gone
                is_cut = request.limit and written >= request.limit
                emit(
                    Ending(
                        finish_reason="length" if is_cut else "stop",
                        prompt_tokens=read,
                        completion_tokens=written,
                    )
                )
            finally:
                controls.persona.wait()

    @contextmanager
    def _holding_the_model(self) -> Iterator[None]:
        try:
            wait_until(lambda seconds: self._model_in_use.acquire(timeout=seconds))
        except StoppedError:
            self._stop_reflecting.set()  # if that is what hangs, it has no client of its own left to stop it
            raise
        try:
            yield
        finally:
            self._model_in_use.release()

    def _record(self, request: ChatRequest, seat: str) -> TurnRecord:
        earlier = read_exchanges(request)
        message = GO_ON if earlier[-1].reply else earlier.pop().said
        branch = find_branch(self.store, seat, earlier, message)
        return TurnRecord(
            message=message,
            history=branch.history,
            thread=branch.thread,
            other_branches=branch.others,
            most_tokens=request.limit,
            speaker="The visitor" if message == GO_ON else None,  # not the user's words, so not stored
        )


def _ids_at(view: View) -> list[str]:
    """An id that would spell a later name gives way."""
    files, ids = view.story.files, []
    profiled = files.profiled()
    for each in (each for each in view.cast if each.character_id in profiled):
        is_known = each.name == view.story.character(each.character_id).name
        ids.append(f"{files.id}/{each.character_id if is_known else slug(each.name)}@{view.position}")
    return ids
