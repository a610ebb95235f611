"""Scenes and group chats, on the Chat and Group pages."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from avatar.runtime.persona import Persona
from avatar.runtime.room import Group, resume_group
from avatar.runtime.scene import Play
from avatar.schemas.errors import AvatarError
from avatar.store.users.scenes import SavedScene, Scenes
from avatar.story.marks import Mark
from avatar.text.prose import listed
from avatar.web.actions import action, actions, show_outcome
from avatar.web.parts import errors_shown, notice, show
from avatar.web.place import Place, in_words
from avatar.web.talk import Outbox, answer, needs_a_model, show_reply

Seat = tuple[str, str, Mark]  # a book, a character and their place
Earlier = tuple[datetime, str, str, Callable[[], None]]  # when, where, what, and going back to it
TURNS = 4
HOW_TO_ADDRESS = "Begin with a name to speak to one of them, or write @all to speak to everyone."


class Rooms:
    """One character's scenes or, with none named, the group chats. One stays open until it is left."""

    def __init__(self, place: Place, character_id: str = "") -> None:
        self.place, self.site, self.character_id = place, place.site, character_id
        self._name = f"room {character_id}"
        self._key = f"{place.files.id} {self._name}"  # in the session, which has it before its first line

    @property
    def opened(self) -> int:
        return int(st.session_state.get("rooms opened", 0))

    def current(self) -> Group | None:
        model, room = st.session_state.get(self._key, (None, None))
        if room is None or (model is not self.site.model and room.scene.id):
            name = self.place.state.get(self._name)
            if not any(each.name == name for each in self._saved()):
                return None
            self._open(room := resume_group(self.site.workspace, name, self.site.user, self.site.model))
        return room if self._is_reached(room.scene) else None

    def _open(self, room: Group | None) -> None:
        self.place.state.put(self._name, room and room.name)
        st.session_state[self._key] = self.site.model, room
        st.session_state["rooms opened"] = self.opened + 1

    def _saved(self) -> list[SavedScene]:
        def is_ours(scene: SavedScene) -> bool:
            if self.character_id:
                return [each[:2] for each in scene.seats] == [(self.place.files.id, self.character_id)]
            return len(scene.seats) > 1

        return [each for each in Scenes(self.site.store).all() if is_ours(each) and self._is_reached(each)]

    def _is_reached(self, scene: SavedScene) -> bool:
        """By the saved progress or by the slider, so that moving that back hides no talk."""
        for seat in scene.seats:
            files = self.site.workspace.book(seat.book)
            if not files.is_up_to_date("dialogues"):
                return False
            bookmark = self.site.book(files).bookmark
            marks = [bookmark.saved_mark or Mark(0), *[self.place.view.mark] * (files == self.place.files)]
            furthest = max(marks, key=lambda mark: mark.end(bookmark.chapters))
            # A reader who scrolls back a page has still read it.
            if bookmark.places.reached(seat.place) > furthest.position + bool(furthest.offset):
                return False
        return True

    def _places(self, scene: SavedScene) -> list[str]:
        books = (self.site.book(self.site.workspace.book(seat.book)) for seat in scene.seats)
        return [
            in_words(book.bookmark.mark_of(seat.place)) for book, seat in zip(books, scene.seats, strict=True)
        ]

    def _who_is_in(self, room: Group) -> str:
        places = self._places(room.scene)
        if len({*places}) == 1:
            return f"{listed(room.names)}, {places[0]}."
        return listed([f"{name} ({where})" for name, where in zip(room.names, places, strict=True)]) + "."

    def earlier(self) -> list[Earlier]:
        def resume(name: str) -> None:
            self._open(resume_group(self.site.workspace, name, self.site.user, self.site.model))

        return [
            (each.last_active, self._places(each)[0], _label(each), partial(resume, each.name))
            for each in self._saved()
            if each.last_active
        ]

    def set_up(self, seats: Sequence[Seat], label: str) -> None:
        with st.form(f"set-up-{self.opened}", border=False):
            role = st.text_input("You play", placeholder="Yourself, unless you give a name").strip()
            setting = st.text_area("Scene", placeholder="Where and when, or a what-if", height=68).strip()
            name = st.text_input("Save as", placeholder="A name for it, if you like").strip()
            start = partial(self._start, seats, role, setting, name)
            view, is_off = self.place.view, not self.site.model
            action(
                label,
                "set-up",
                start,
                view=view,
                button=st.form_submit_button,
                type="primary",
                disabled=is_off,
            )
        show_outcome("set-up")

    def _start(self, seats: Sequence[Seat], role: str, setting: str, name: str) -> None:
        site, play = self.site, Play.of(role or None, setting or None)
        if self.character_id and not play:
            raise AvatarError("Say whom you play, or set the scene.")
        if not self.character_id and len(seats) < 2:
            raise AvatarError("Choose two characters or more.")
        personas = [
            Persona(site.book(site.workspace.book(book)).bookmark, who, site.model, mark)
            for book, who, mark in seats
        ]
        self._open(Group(personas, play).take_up(name or None, new=True))

    def show(self, room: Group, page: DeltaGenerator, prompt: str, leave: str) -> None:
        place, is_alone = self.place, len(room.names) == 1
        tools = st.bottom.container(key="tools", horizontal=True, wrap=False, gap="small")
        outbox = Outbox(place, f"room {room.name}")
        message = outbox.take_message(prompt, disabled=not self.site.model)
        with tools:
            action(leave, "leave", partial(self._open, None), type="tertiary", icon=":material/logout:")
            is_left = not is_alone and st.button(
                "Let them talk", type="tertiary", icon=":material/forum:", disabled=not self.site.model
            )
            stop = st.empty()
        with page, errors_shown(place.view):
            about = [self._who_is_in(room), room.role_described, room.setting]
            notice(" ".join(filter(None, about)) + f"\n{HOW_TO_ADDRESS}" * (not is_alone))
            remarks = room.transcript
            if remarks and remarks[-1].speaker is None and remarks[-1].text in outbox.messages:
                remarks.pop()
            for remark in remarks:
                if remark.speaker:
                    show_reply(place, remark.speaker, remark.text, remark.why, with_why=is_alone)
                else:
                    show("message", name=None, text=remark.text)
            for text in (each for each in outbox.messages if each != message):
                outbox.show(text)
            needs_a_model(place)
            if message or is_left:
                answer(place, lambda: room, outbox, message, stop, TURNS * is_left)


def _label(scene: SavedScene) -> str:
    is_group = len(scene.seats) > 1
    parts = [
        scene.name,
        listed(scene.characters) * is_group,
        scene.role and f"as {scene.role}",
        scene.setting,
    ]
    return " · ".join(filter(None, parts))


def show_earlier(talks: Sequence[Earlier]) -> None:
    with st.popover("Earlier", type="tertiary", disabled=not talks, key=f"earlier-{actions().done}"):
        list_earlier(talks)


def list_earlier(talks: Sequence[Earlier]) -> None:
    latest = sorted(talks, key=lambda each: each[0], reverse=True)
    for number, (when, where, text, go_back) in enumerate(latest):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show("earlier", text=text, when=when.astimezone(), where=where)
            action("Open", f"earlier-{number}", go_back)
        show_outcome(f"earlier-{number}")
