"""The sidebar, where the reader picks a book, a place in it and a character."""

from dataclasses import dataclass

import streamlit as st

from avatar.schemas.dialogue import Character
from avatar.schemas.profile import Profile
from avatar.store.book import DIALOGUE, BookFiles
from avatar.story.excerpts import headings
from avatar.story.lookup import find_profiled
from avatar.story.view import View
from avatar.web.parts import notice, pick, show
from avatar.web.site import OpenBook, Site

BOOK = "book"  # where the session keeps the chosen book's id


@dataclass(frozen=True)
class Place:
    site: Site
    view: View
    character: Character | None  # as the view has them; None until someone has been met

    @property
    def files(self) -> BookFiles:
        return self.view.story.files

    def title(self, text: str) -> None:
        heading = headings(self.view).get(self.view.position)
        where = f"after {heading}" if heading else "before the story"
        show("title", title=text, subtitle=f"{self.view.story.title} · {where}")

    def profile(self) -> Profile | None:
        """The character's profile here. If there is none, the page says why."""
        if self.character is None:
            self.title("Nobody yet")
            notice("You have met nobody who speaks. Move the slider on to meet the cast.")
            return None
        if self.character.character_id not in self.files.profiled():
            self.title(self.character.name)
            notice(f"{self.character.name} has no profile yet.")
            self.offer_ingestion("Make the profile")
            return None
        files, found = find_profiled(self.site.workspace, self.character.character_id, self.files.id)
        profile = self.view.profile(files.profile(found.character_id))
        self.title(profile.name)
        if not files.is_up_to_date(f"profile:{found.character_id}", only=DIALOGUE):
            notice("The cast has changed since this profile was made.", "warning")
            self.offer_ingestion("Bring it up to date")
        return profile

    def offer_ingestion(self, label: str) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(label, type="primary", disabled=self.site.is_ingesting) and self.character:
                self.site.ingest(self.files.id, self.character.character_id)
                st.rerun()
            show("aside", text=f"Model: {self.site.model_name}")


def pick_book(books: list[BookFiles]) -> BookFiles:
    titles = {each.id: each.manifest.title for each in books}
    with st.sidebar:
        chosen = pick("Book", titles, BOOK)
    return next(each for each in books if each.id == chosen)


def pick_place(site: Site, book: OpenBook) -> Place | None:
    """None until the reader has said how far they have read."""
    saved = book.bookmark.saved
    if saved is None:
        _ask_progress(book)
        return None
    with st.sidebar:
        view = View(book.story, _slider(book, saved))
        show("aside", text=headings(view).get(view.position, "Before the story"))
        # Its slot is always there, so the picker below is not redrawn when the button comes and goes.
        with st.container():
            if view.position != saved:
                st.button("Save as my progress", on_click=book.bookmark.save, args=(view.position,))
        return Place(site, view, _pick_character(view))


def _slider(book: OpenBook, saved: int) -> int:
    """Its labels are numbers, because a heading can give away what is to come."""
    finished = st.session_state.get(f"finished-{book.story.files.id}", [])
    key = f"position-{book.story.files.id}-{book.story.end}-{len(finished)}"  # a new slider for each
    start = min([saved, *finished[-1:]])
    return st.slider("Chapters read", 0, book.story.end, start, key=key, persist_state="session")


def save_progress(book: OpenBook, position: int) -> None:
    """Someone who reads a chapter again keeps the progress that they had."""
    book.bookmark.save(max(position, book.bookmark.saved or 0))
    st.session_state.setdefault(f"finished-{book.story.files.id}", []).append(position)


def _ask_progress(book: OpenBook) -> None:
    show("title", title="How far have you read?", subtitle=book.story.title)
    with st.container(border=True, width=640):
        st.write("Nothing from a later chapter will be shown, and the characters will know nothing of it.")
        position = st.slider("Chapters read", 0, book.story.end, 0, key=f"first-{book.story.files.id}")
        show("aside", text=headings(View(book.story, position)).get(position, "Before the story"))
        st.button("Start here", type="primary", on_click=book.bookmark.save, args=(position,))


def _pick_character(view: View) -> Character | None:
    profiled = view.story.files.profiled()
    cast = sorted(view.cast, key=lambda each: each.character_id not in profiled)
    met = {each.character_id: each for each in cast if each.lines or each.character_id in profiled}
    if not met:
        return None
    names = {key: each.name if key in profiled else f"{each.name} (no profile)" for key, each in met.items()}
    return met[pick("Character", names, f"character-{view.story.files.id}")]
