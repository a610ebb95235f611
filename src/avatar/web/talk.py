"""What Chat and Group share: a message is kept from the moment it is sent until it has been answered."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from avatar.llm.stopping import StoppedError
from avatar.runtime.persona import Controls, Persona
from avatar.runtime.record import TurnRecord
from avatar.runtime.room import Group
from avatar.schemas.errors import AvatarError
from avatar.store.book import digest
from avatar.store.users.secrets import mask_secrets
from avatar.story.excerpts import headings
from avatar.text.language import ENGLISH
from avatar.text.prose import tidy_message
from avatar.web.parts import explained, link, notice, show
from avatar.web.place import Place

ENGLISH_ONLY = "This model writes only English. The Model page has others."
NOT_REFLECTED = "The model failed just after that reply, so what you said may not be remembered."


class Outbox:
    """The unanswered messages to one listener."""

    def __init__(self, place: Place, listener: str) -> None:
        self._state, self.name = place.state, f"unanswered {listener}"

    @property
    def messages(self) -> list[str]:
        return list(self._state.get(self.name) or [])

    def add(self, text: str) -> None:
        self._state.put(self.name, [*(each for each in self.messages if each != text), text])

    def drop(self, text: str) -> None:
        self._state.put(self.name, [each for each in self.messages if each != text] or None)

    def take_message(self, prompt: str, *, disabled: bool) -> str | None:
        """One that has just been typed or sent again. Not to be called inside a container."""

        def keep() -> None:
            if text := _as_kept(st.session_state[self.name]):
                self.add(text)

        typed = st.chat_input(prompt, key=self.name, on_submit=keep, disabled=disabled)
        again = (each for each in self.messages if st.session_state.get(self._key("again", each)))
        return _as_kept(typed) if typed else next(again, None)

    def show(self, text: str) -> None:
        show("message", name=None, text=text)
        self.offer(text)

    def offer(self, text: str) -> None:
        with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
            st.caption("Not answered", width="content")
            st.button("Send again", key=self._key("again", text))
            st.button(
                "Discard", key=self._key("drop", text), type="tertiary", on_click=self.drop, args=[text]
            )

    def _key(self, button: str, text: str) -> str:
        return f"{button}-{digest(self.name + text)}"


def _as_kept(typed: str) -> str:
    return mask_secrets(tidy_message(typed))


def needs_a_model(place: Place) -> None:
    if place.site.model is None:
        notice("The other pages need none.", "warning", title="Chat needs a model")
        link("Model", "Choose a model")


def show_reply(place: Place, name: str, text: str, why: TurnRecord, *, with_why: bool = True) -> None:
    if text or why.notice:
        show("message", name=name, text=f"{text}\n\n{why.notice}".strip())
    if text and with_why:
        show("why", why=why, headings=headings(place.view))


def answer(
    place: Place,
    make_speaker: Callable[[], Persona | Group],
    outbox: Outbox,
    message: str | None,
    stop: DeltaGenerator,
    turns: int = 0,
) -> None:
    """Show the replies to a message as they come, and then `turns` more of a group's."""
    site = place.site
    if message:
        show("message", name=None, text=message)
    stop.button("Stop", icon=":material/stop_circle:", type="tertiary")  # any press ends this run
    with (waiting := st.empty()):
        show("message", name="", text="")
    try:
        speaker = make_speaker()
        with site.using_model(speaker) as worker:
            if isinstance(speaker, Group):
                replies = worker.each(speaker.stream(message, turns))
            else:
                replies = iter([(speaker.name, speaker.stream(message or ""))])
            for name, pieces in replies:
                waiting.empty()
                heard = _heard(pieces, partial(outbox.drop, message or ""))
                _show_as_it_comes(name, worker.each(heard))
            worker.allow_time()
            stop.empty()
            _show_why(place, speaker)
            if not worker.run(partial(site.settle, speaker)):
                notice(NOT_REFLECTED, "warning")
    except (AvatarError, OSError) as error:
        stop.empty()
        waiting.empty()
        notice(explained(error, place.view), "error")
        if message in outbox.messages:
            outbox.offer(message)


def _heard(pieces: Iterator[str], answered: Callable[[], None]) -> Iterator[str]:
    """A reply is stored if it ends, or is stopped once begun. One that fails is not."""
    is_stored = False
    try:
        with closing(pieces):  # type: ignore[type-var]
            for piece in pieces:
                is_stored = True
                yield piece
    except AvatarError as error:
        is_stored &= isinstance(error, StoppedError)
        raise
    finally:
        if is_stored:
            answered()


def _show_as_it_comes(name: str, pieces: Iterator[str]) -> None:
    reply, slot = "", st.empty()
    try:
        with slot:
            show("message", name=name, text="")
            for piece in pieces:
                reply += piece
                show("message", name=name, text=reply)
    except AvatarError:
        if not reply:
            slot.empty()
        raise


def _show_why(place: Place, speaker: Persona | Group) -> None:
    if isinstance(speaker, Persona):
        why = Controls(speaker).why()
    else:
        why = speaker.transcript[-1].why if len(speaker.names) == 1 else None
    if why:
        show("why", why=why, headings=headings(place.view))
        if place.site.model and place.site.model.english_only and why.language != ENGLISH:
            notice(ENGLISH_ONLY, "warning")
