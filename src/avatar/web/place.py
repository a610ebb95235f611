"""The reader's book, place and character: the controls at the top, the address, and what is stored."""

from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import Profile
from avatar.store.book import DIALOGUE, BookFiles
from avatar.store.users.page_state import PageState, last_book
from avatar.story.excerpts import headings
from avatar.story.lookup import find_profiled
from avatar.story.marks import LAST_SHOWN, Mark
from avatar.story.view import View
from avatar.web.actions import action, show_outcome
from avatar.web.parts import ask, go_to, link, notice, pick, show
from avatar.web.site import OpenBook, Site

BOOK = "book"  # where the session keeps the chosen book's id


@dataclass
class Choices:
    """What a tab has chosen in one book."""

    at: Mark | None = None  # None follows the saved progress
    is_exact: bool = False  # else the saved chapter stands for the saved place within the next
    character_id: str | None = None
    called: str = ""  # the character as the reader knows them, since an id may spell a later name
    shown: int | None = None  # the position that was last drawn
    moves: int = 0  # of the place, other than by the slider

    def move(self, at: Mark | None, *, exactly: bool = False) -> None:
        self.at, self.is_exact = at, exactly
        self.moves += 1


def choices(book: str) -> Choices:
    found: Choices = st.session_state.setdefault(f"choices-{book}", Choices())
    return found


def read_address(site: Site) -> None:
    """Once, as a tab opens. With no address, it opens where the reader last was."""
    if BOOK not in st.session_state:
        given = st.query_params
        book = st.session_state[BOOK] = given.get("book") or last_book(site.store) or ""
        at = given.get("at", "")
        choices(book).at = Mark(int(at)) if at.isdecimal() and len(at) < 9 else None
        choices(book).called = given.get("character", "")


def address() -> dict[str, str]:
    book = st.session_state.get(BOOK, "")
    chosen = choices(book)
    parts = {
        "book": book,
        "character": chosen.called,
        "at": chosen.at.position if chosen.at else chosen.shown,
    }
    return {name: str(value) for name, value in parts.items() if value not in (None, "")}


def in_words(mark: Mark) -> str:
    if mark.offset:
        return f"in chapter {mark.position + 1}"
    return f"after chapter {mark.position}" if mark.position else "before the story"


@dataclass(frozen=True)
class Place:
    site: Site
    book: OpenBook
    view: View
    character_id: str | None

    @property
    def files(self) -> BookFiles:
        return self.view.story.files

    @property
    def state(self) -> PageState:
        return PageState(self.site.store, self.files.id)

    def title(self, text: str) -> None:
        show("title", title=text, subtitle=f"{self.view.story.title} · {in_words(self.view.mark)}")

    def profile(self) -> Profile | None:
        """The character's profile here. If there is none, the page says why."""
        if (key := self.character_id) is None:
            self._nobody()
            return None
        if key not in self.files.profiled():
            self.title(name := people_met(self.view)[key])
            notice(f"{name} has no profile yet.")
            self.offer_ingestion("Make the profile")
            return None
        files, found = find_profiled(self.site.workspace, key, self.files.id)
        profile = self.view.profile(files.profile(found.character_id))
        self.title(profile.name)
        if not files.is_up_to_date(f"profile:{found.character_id}", only=DIALOGUE):
            notice("The cast has changed since this profile was made.", "warning")
            self.offer_ingestion("Bring it up to date")
        return profile

    def _nobody(self) -> None:
        self.title("Nobody yet")
        if people_met(self.view):
            notice("The character whom you chose is not in the story so far. Choose another, or read on.")
        elif not self.view.story.cast:
            notice(self.view.how_far_read)
        else:
            notice("You can talk to people once you have met them in the book.")
        link("Read", "Read the book")

    def offer_ingestion(self, label: str) -> None:
        offer_reading_on(self.site, self.files, label, self.character_id)


def offer_reading_on(site: Site, files: BookFiles, label: str, character_id: str | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        action(label, label, partial(site.ingest, files.id, character_id), disabled=site.is_ingesting)
        show("aside", text=f"Model: {site.model_name}")
    show_outcome(label)


def pick_book(site: Site, books: list[BookFiles]) -> BookFiles:
    chosen = st.session_state[BOOK] = pick("Book", {each.id: each.manifest.title for each in books}, BOOK)
    return site.workspace.book(chosen)


def pick_place(site: Site, book: OpenBook, row: DeltaGenerator) -> Place | None:
    """None until the reader has said how far they have read."""
    story, saved, chosen = book.story, book.bookmark.saved_mark, choices(book.story.files.id)
    if saved is None:
        _ask_progress(book)
        return None
    if chosen.at and (
        chosen.at.position > story.end or (chosen.at == Mark(saved.position) and not chosen.is_exact)
    ):
        chosen.at = None
    view = View(story, *(chosen.at or saved))
    chosen.shown = view.position
    with row:
        with st.popover(in_words(view.mark).capitalize(), key="where"):
            _place_controls(book, view, saved)
        return Place(site, book, view, _pick_character(site, view))


def _place_controls(book: OpenBook, view: View, saved: Mark) -> None:
    """The slider's labels are numbers, because a heading can give away what is to come."""
    chosen = choices(book.story.files.id)
    key = f"position-{book.story.files.id}-{book.story.end}-{saved.position}-{chosen.moves}"

    def slide() -> None:
        chosen.at, chosen.is_exact = Mark(st.session_state[key]), False

    st.slider("Chapters read", 0, book.story.end, view.position, key=key, on_change=slide)
    heading = headings(view).get(view.position, "Before the story")
    last = f"In chapter {view.position + 1}, up to: …{view.begun_text[-LAST_SHOWN:].split(' ', 1)[-1]}"
    show("aside", text=last if view.begun else heading)
    with st.container():  # always there, so that what is below is not redrawn
        if view.mark != saved:
            st.button("Save as my progress", on_click=book.bookmark.save, args=view.mark)
    with st.form(f"mark-{chosen.moves}", border=False):
        words = _ask_words()
        save = partial(_save, book, words, None)
        action("Save this place", "mark", save, view=view, button=st.form_submit_button)
    show_outcome("mark")


def _ask_words() -> str:
    return st.text_input("Or a percentage, or the last words you read", placeholder="40%").strip()


def _save(book: OpenBook, words: str, position: int | None) -> None:
    if not words and position is None:
        raise AvatarError("Give a percentage, such as 40%, or the last few words that you read.")
    book.bookmark.save(*book.bookmark.mark(words or position))
    choices(book.story.files.id).move(None)


def _ask_progress(book: OpenBook) -> None:
    key = book.story.files.id
    show("title", title="How far have you read?", subtitle=book.story.title)
    with st.container(border=True, width=640):
        st.write("Nothing later will be shown, and the characters will know nothing of it.")
        position = st.slider("Chapters read", 0, book.story.end, 0, key=f"first-{key}")
        show("aside", text=headings(View(book.story, position)).get(position, "Before the story"))
        words = _ask_words()

        def start() -> None:
            _save(book, words, position)
            if book.bookmark.saved == 0:  # there is nobody to talk to yet
                go_to("Read")

        action("Start here", "start", start, type="primary")
        show_outcome("start")


def people_met(view: View) -> dict[str, str]:
    """Their names by id, those with a profile first."""
    profiled = view.story.files.profiled()
    names = {each.character_id: each.name for each in view.cast} | view.newcomers
    speakers = {each.character_id: each.name for each in view.cast if each.lines}
    return {key: name for key, name in names.items() if key in profiled} | speakers


def _pick_character(site: Site, view: View) -> str | None:
    """Nobody else is put in the place of one who was chosen."""
    files, met = view.story.files, people_met(view)
    chosen, state, profiled = choices(files.id), PageState(site.store, files.id), files.profiled()
    named = (key for key, name in met.items() if name == chosen.called)
    wanted = chosen.character_id or next(named, None) or state.get("character") or next(iter(met), None)
    names = {key: name if key in profiled else f"{name} (no profile)" for key, name in met.items()}
    key = ask("Character", names, files.id, _who_is_now(view, wanted)) if met else None
    if key and key != _who_is_now(view, wanted):
        chosen.character_id = key
        st.rerun()  # the list is drawn anew for each choice, so that it cannot hold an old one
    if key and (chosen.character_id or key in profiled):
        chosen.character_id, chosen.called = chosen.character_id or wanted, met[key]
    if st.session_state.get("stored") != (files.id, chosen.character_id):
        st.session_state["stored"] = files.id, chosen.character_id
        state.put("character", chosen.character_id or state.get("character") or "")
    return key


def _who_is_now(view: View, character_id: str | None) -> str | None:
    """After any merge or unmasking."""
    cast = view.story.cast
    names = (each.name for each in cast if character_id in (each.character_id, *each.former_ids))
    name = next(names, "")
    return next((each.character_id for each in cast if each.name == view.unmasked.get(name, name)), None)
