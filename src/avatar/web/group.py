"""The Group page: several characters in one room."""

import streamlit as st

from avatar.runtime.persona import Persona
from avatar.runtime.room import SIZES, Group
from avatar.story.view import View
from avatar.web.chat import NO_MODEL, show_as_it_comes
from avatar.web.parts import notice, pick, show
from avatar.web.place import Place

Seat = tuple[str, str, int]  # a book, a character and a position
TURNS = 4


def group_page(place: Place) -> None:
    show("title", title="Group chat", subtitle="Each knows only their own story, and what is said here.")
    site = place.site
    if site.model is None:
        notice(NO_MODEL, "warning", title="Chat needs a model")
        return
    with st.expander("Who is in the room", expanded=True):
        seats = _seats(place)
    if not seats:
        notice("Nobody whom you have met has a profile yet.")
        return
    if st.session_state.get("room", (None, None))[0] != seats:
        books = {book: site.book(site.workspace.book(book)) for book, _, _ in seats}
        personas = [Persona(books[book].bookmark, who, site.model, at) for book, who, at in seats]
        st.session_state["room"] = seats, Group(personas)
    group: Group = st.session_state["room"][1]
    message = st.chat_input("Say something to the room, or begin with a name", submit_mode="stop")
    with st.container():
        for remark in group.transcript:
            show("message", name=remark.speaker, text=f"{remark.text}\n\n{remark.notice}".strip())
        talk = st.container()
    is_left = st.button("Let them talk", icon=":material/forum:")
    with talk:
        if message:
            show("message", name=None, text=message)
        if message or is_left:
            with site.using_model(group) as worker:
                for speaker, pieces in worker.each(group.stream(message, TURNS * is_left)):
                    show_as_it_comes(speaker, worker.each(pieces))
                worker.allow_time()
                worker.run(group.wait)


def _seats(place: Place) -> list[Seat]:
    """Only people whom the reader has met, at positions that they have reached."""
    site, people, reached = place.site, dict[tuple[str, str], str](), {}
    for files in sorted(site.workspace.readable_books(), key=lambda each: each != place.files):
        if files.profiled() and files.holds("dialogues"):
            book = site.book(files)
            reached[files.id] = place.view.position if files == place.files else book.bookmark.saved or 0
            met = (
                each
                for each in View(book.story, reached[files.id]).cast
                if each.character_id in files.profiled()
            )
            people |= {(files.id, each.character_id): f"{each.name} · {book.story.title}" for each in met}
    seats: list[Seat] = []
    for number in range(st.number_input("How many", SIZES[0], SIZES[-1]) if people else 0):
        who, where = st.columns([3, 1])
        st.session_state.setdefault(f"seat-{number}", list(people)[number % len(people)])
        with who:
            book_id, character = pick(f"Character {number + 1}", people, f"seat-{number}")
        usual = max(0, reached[book_id] - sum(seat[:2] == (book_id, character) for seat in seats))
        seats.append(
            (book_id, character, where.number_input(f"Position {number + 1}", 0, reached[book_id], usual))
        )
    return seats
