"""Answers a client's conversation, one at a time, and keeps memory in step with the client's history."""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import astuple
from difflib import SequenceMatcher
from functools import lru_cache

from avatar.llm.base import Backend
from avatar.memory.editing import take_back_turn
from avatar.runtime.persona import Controls, Persona
from avatar.runtime.record import TurnRecord, given_turn
from avatar.schemas.errors import AvatarError
from avatar.schemas.user import Turn
from avatar.servers.protocol import ApiError, ChatRequest, Ending
from avatar.store.book import BookFiles, digest
from avatar.store.users import UserStore
from avatar.store.workspace import Workspace
from avatar.story.lookup import find_seat
from avatar.story.position import Bookmark, open_view
from avatar.text.prose import slug, tidy_message

ARRIVAL = "(The visitor arrives.)"  # what a client's greeting answers
GO_ON = "(The visitor waits for you to go on.)"  # where the history ends with the character's turn
SAME_OPENING = 0.7  # a first message this like an earlier one is an edit of it, not a new chat
NEW_CHAT = "[Start a new Chat]"  # SillyTavern's


class Completions:
    def __init__(self, workspace: Workspace, user: str, model: Backend) -> None:
        self.workspace, self.user, self.model = workspace, user, model
        self.store = UserStore(workspace.users, user)
        self._model_in_use = threading.Lock()
        self._persona = lru_cache(8)(self._make_persona)

    def model_ids(self) -> list[str]:
        """Of those whom the user has met. An id that would spell a later name gives way."""
        ids = []
        for files in self.workspace.readable_books():
            if (profiled := files.profiled()) and files.holds("dialogues"):
                view = open_view(files, None, self.user)
                for each in (each for each in view.cast if each.character_id in profiled):
                    is_known = each.name == view.story.character(each.character_id).name
                    ids.append(f"{files.id}/{each.character_id if is_known else slug(each.name)}")
        return ids

    def find(self, model_id: str) -> tuple[BookFiles, str, int]:
        """Unlike the usual error, this suggests no names, which could come from later chapters."""
        try:
            files, character, position = find_seat(self.workspace, model_id, None)
            return files, character.character_id, Bookmark(files, self.user).position(position)
        except AvatarError as error:
            message = f"There is no model {model_id[:200]!r}. Take one from /v1/models, with any @N."
            raise ApiError(404, message, "model_not_found", "model") from error

    def _make_persona(self, files: BookFiles, character_id: str, position: int, _text: str) -> Controls:
        return Controls(Persona(Bookmark(files, self.user), character_id, self.model, position), apart=True)

    def answer(
        self, request: ChatRequest, emit: Callable[[str | Ending], None], is_gone: threading.Event
    ) -> None:
        """Emits the reply's pieces, and then its ending. A client that has gone is not answered."""
        files, character_id, position = self.find(request.model)
        earlier = _exchanges(request)
        message = earlier.pop()[0] if earlier[-1][1] is None else GO_ON
        with self._model_in_use:
            if is_gone.is_set():
                return
            controls = self._persona(files, character_id, position, repr(files.manifest.steps["chapters"]))
            thread, history = self._history(f"{files.id}/{character_id}@{position}", earlier, message)
            limit = request.max_completion_tokens or request.max_tokens
            record = TurnRecord(message=message, history=history, thread=thread, most_tokens=limit)
            if message == GO_ON:  # not the user's words, so it is not stored
                record.speaker = "The visitor"
            before = astuple(self.model.usage)
            try:
                with closing(controls.stream(record)) as pieces:
                    for piece in pieces:
                        if is_gone.is_set():
                            return
                        emit(piece)
                _, read, written = (
                    now - then for now, then in zip(astuple(self.model.usage), before, strict=True)
                )
                emit(
                    Ending(
                        finish_reason="length" if limit and written >= limit else "stop",
                        prompt_tokens=read,
                        completion_tokens=written,
                    )
                )
            finally:
                controls.persona.wait()

    def _history(
        self, seat: str, earlier: list[tuple[str, str | None]], message: str
    ) -> tuple[str, list[Turn]]:
        """The thread that the message goes on from, and its turns. What the message replaces is forgotten."""
        threads = [digest(seat)]
        for said, _ in earlier:
            threads.append(threads[-1] if said == ARRIVAL else digest(threads[-1] + said))
        stored = self.store.turns_in_threads(threads)
        ids = {(turn.details["thread"], turn.user_text): turn.id for turn in stored}
        for turn in (each for each in stored if each.details["thread"] == threads[-1]):
            if threads[-1] != threads[0] or self._is_edit(turn, message):
                take_back_turn(self.store, turn.id)
        history = [
            given_turn(said, reply or "", ids.get((thread, said), 0))
            for thread, (said, reply) in zip(threads, earlier, strict=False)
        ]
        return threads[-1], history

    def _is_edit(self, opening: Turn, message: str) -> bool:
        """Every chat begins with no history. One that went on from its opening is another chat."""
        is_like = SequenceMatcher(None, opening.user_text, message).ratio() >= SAME_OPENING
        return is_like and not self.store.turns_in_threads(
            [digest(opening.details["thread"] + opening.user_text)]
        )


def _exchanges(request: ChatRequest) -> list[tuple[str, str | None]]:
    """Each of the user's messages with its reply. The client's own prompt and card are left out."""
    exchanges: list[tuple[str, str | None]] = []
    for message in request.messages:
        text = tidy_message(message.text)
        if message.role not in ("user", "assistant") or text in ("", NEW_CHAT):
            continue
        said, reply = exchanges.pop() if exchanges else (ARRIVAL if message.role == "assistant" else "", None)
        if message.role == "assistant":
            exchanges.append((said, f"{reply}\n{text}" if reply else text))
        else:
            exchanges += [(said, reply), (text, None)] if reply else [(f"{said}\n{text}".strip(), None)]
    if not exchanges:
        raise ApiError(400, "There is no message from the user.", param="messages")
    return exchanges
