"""The Group page: several characters in one room."""

import streamlit as st

from avatar.runtime.room import SIZES
from avatar.story.marks import Mark
from avatar.story.view import View
from avatar.web.parts import ask, link, notice, show
from avatar.web.place import Place, people_met
from avatar.web.scene import HOW_TO_ADDRESS, Rooms, Seat, list_earlier
from avatar.web.talk import needs_a_model


def group_page(place: Place) -> None:
    show("title", title="Group chat", subtitle="Each knows only their own story, and what is said here.")
    rooms = Rooms(place)
    if room := rooms.current():
        rooms.show(room, st.container(), "Say something, or write @all", "New group")
        return
    needs_a_model(place)
    people, reached = _people(place)
    if not people:
        notice("Nobody whom you have met has a profile yet.")
        link("Read", "Read the book")
        return
    new, earlier = st.columns([3, 2], gap="large")
    with new:
        st.html("<h2>Who is in the room</h2>")
        show("aside", text=f"Anyone with a profile, from any of your books. {HOW_TO_ADDRESS}")
        rooms.set_up(_seats(people, reached, f"{place.files.id}-{rooms.opened}"), "Begin")
    with earlier:
        if talks := rooms.earlier():
            st.html("<h2>Earlier</h2>")
            list_earlier(talks)


def _people(place: Place) -> tuple[dict[tuple[str, str], str], dict[str, Mark]]:
    """Those whom the reader has met, and how far each book has been read."""
    site, people, reached = place.site, dict[tuple[str, str], str](), {}
    for files in sorted(site.workspace.readable_books(), key=lambda each: each != place.files):
        if (profiled := files.profiled()) and files.is_up_to_date("dialogues"):
            book, is_open = site.book(files), files == place.files
            reached[files.id] = place.view.mark if is_open else book.bookmark.saved_mark or Mark(0)
            met = people_met(View(book.story, *reached[files.id]))
            title = "" if is_open else f" · {book.story.title}"
            people |= {(files.id, key): name + title for key, name in met.items() if key in profiled}
    return people, reached


def _seats(people: dict[tuple[str, str], str], reached: dict[str, Mark], key: str) -> list[Seat]:
    """There is always one more to fill. Someone who is chosen twice meets themself of a chapter before."""
    seats: list[Seat] = []
    for number in range(1, SIZES[-1] + 1):
        with st.container(horizontal=True, wrap=False):
            if chosen := ask(f"Character {number}", people, key):
                mark = reached[chosen[0]]
                usual = max(0, mark.position - sum(seat[:2] == chosen for seat in seats))
                at = st.number_input(
                    "After chapter",
                    0,
                    mark.position,
                    usual,
                    key=f"at-{key}-{number}-{chosen}-{usual}",
                    width=100,
                )
                seats.append((*chosen, mark if at == mark.position else Mark(at)))
            elif number >= SIZES[0]:
                break
    return seats
