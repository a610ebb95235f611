"""Scenes and group chats, on the Chat and Group pages."""

from collections.abc import Sequence

import streamlit as st

from avatar.runtime.persona import Persona
from avatar.runtime.room import Group, resume_group
from avatar.runtime.scene import Play
from avatar.store.users import UserStore
from avatar.store.users.scenes import SavedScene, Scenes
from avatar.story.excerpts import headings
from avatar.story.marks import Mark
from avatar.web.parts import notice, pick, show, show_as_it_comes
from avatar.web.place import Place

Seat = tuple[str, str, int]  # a book, a character and a position
TURNS = 4


def pick_room(place: Place, seats: Sequence[Seat], page: str) -> Group | None:
    """A saved one, or the one that the fields set. None for a plain chat with one character."""
    site = place.site
    with st.expander("Play a scene, or go back to one" if len(seats) > 1 else "Play a scene"):
        saved = {each.name: _label(each) for each in _saved(place, seats)}
        resumed = pick("Saved", {"": "As set below", **saved}, f"{page}-saved") if saved else ""
        role, setting, name = "", "", ""
        if not resumed:
            who, title = st.columns(2)
            role = who.text_input("You play", key=f"{page}-role", persist_state="session")
            name = title.text_input("Save as", key=f"{page}-name", persist_state="session")
            setting = st.text_area(
                "Scene",
                key=f"{page}-setting",
                placeholder="Where and when, or a what-if",
                persist_state="session",
            )
    play = Play.of(role.strip() or None, setting.strip() or None)
    if not (resumed or play or len(seats) > 1):
        return None
    key = (resumed or (seats, play, name), site.model)
    if st.session_state.get(f"{page}-room", (None,))[0] != key:
        if resumed:
            room = resume_group(site.workspace, resumed, site.user, site.model)
        else:
            books = {book: site.book(site.workspace.book(book)) for book, _, _ in seats}
            personas = [Persona(books[book].bookmark, who, site.model, Mark(at)) for book, who, at in seats]
            room = Group(personas, play).take_up(name.strip() or None, new=False)
        st.session_state[f"{page}-room"] = key, room
    group: Group = st.session_state[f"{page}-room"][1]
    return group


def _saved(place: Place, seats: Sequence[Seat]) -> list[SavedScene]:
    """This character's, or else those of several. None from beyond where the reader is."""
    site = place.site
    books = {files.id: files for files in site.workspace.readable_books()}

    def is_reached(book: str, mark: str) -> bool:
        bookmark = site.book(books[book]).bookmark
        read = place.view.position if book == place.files.id else bookmark.saved or 0
        return bookmark.places.reached(mark) <= read

    return [
        scene
        for scene in Scenes(UserStore(site.workspace.users, site.user)).all()
        if (len(scene.seats) > 1 if len(seats) > 1 else [each[:2] for each in scene.seats] == [seats[0][:2]])
        if all(each.book in books and is_reached(each.book, each.place) for each in scene.seats)
    ]


def _label(scene: SavedScene) -> str:
    return " · ".join(filter(None, [scene.name, scene.role and f"as {scene.role}", scene.setting[:60]]))


def show_room(place: Place, room: Group, message: str | None) -> None:
    is_alone, transcript = len(room.names) == 1, room.transcript
    with st.container():
        notice(f"{room.described} {room.setting}", title=room.name)
        for remark in transcript:
            show("message", name=remark.speaker, text=f"{remark.text}\n\n{remark.notice}".strip())
            if is_alone and remark.speaker:
                show("why", why=remark.why, headings=headings(place.view))
        talk = st.container()
    with st.container(horizontal=True):
        is_left = not is_alone and st.button("Let them talk", icon=":material/forum:")
        starts_again = (transcript or message or is_left) and st.button(
            "Start again", icon=":material/refresh:", type="tertiary"
        )
    if starts_again:
        with place.site.using_model(room):
            room.take_up(None, new=True)
        st.rerun()
    with talk:
        if message:
            show("message", name=None, text=message)
        if message or is_left:
            with place.site.using_model(room) as worker:
                for speaker, pieces in worker.each(room.stream(message, TURNS * is_left)):
                    show_as_it_comes(speaker, worker.each(pieces))
                worker.allow_time()
                worker.run(room.wait)
            if is_alone and (last := room.transcript[-1]).speaker:
                show("why", why=last.why, headings=headings(place.view))
