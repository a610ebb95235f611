"""The Group page: several characters in one room."""

import streamlit as st

from avatar.runtime.room import SIZES
from avatar.story.view import View
from avatar.web.chat import NO_MODEL
from avatar.web.parts import notice, pick, show
from avatar.web.place import Place
from avatar.web.scene import Seat, pick_room, show_room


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
    if room := pick_room(place, seats, "group"):
        message = st.chat_input("Say something to the room, or begin with a name", submit_mode="stop")
        show_room(place, room, message)


def _seats(place: Place) -> list[Seat]:
    """Only people whom the reader has met, at positions that they have reached."""
    site, people, reached = place.site, dict[tuple[str, str], str](), {}
    for files in sorted(site.workspace.readable_books(), key=lambda each: each != place.files):
        if files.profiled() and files.is_up_to_date("dialogues"):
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
