"""The frame of the app: the navigation, and what surrounds each page."""

import threading
from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from avatar.web.actions import actions
from avatar.web.arc import arc_page
from avatar.web.chat import chat_page
from avatar.web.companion import companion_page
from avatar.web.dialogue import dialogue_page
from avatar.web.group import group_page
from avatar.web.library import library_page
from avatar.web.models import model_page
from avatar.web.parts import PAGES, begin, errors_shown, notice, run_script
from avatar.web.place import Place, address, offer_reading_on, pick_book, pick_place, read_address
from avatar.web.profile import profile_page
from avatar.web.progress import show_progress
from avatar.web.reading import reading_page
from avatar.web.site import Site

BOOK_PAGES = {
    "Chat": ("chat_bubble", chat_page),
    "Group": ("groups", group_page),
    "Read": ("menu_book", reading_page),
    "Recap": ("history_edu", companion_page),
    "Profile": ("person", profile_page),
    "Arc": ("timeline", arc_page),
    "Dialogue": ("format_quote", dialogue_page),
}
OTHER_PAGES = {"Library": ("library_books", library_page), "Model": ("neurology", model_page)}


def show_app(site: Site) -> None:
    """Streamlit starts a tab's next run while its last may still be at work, so they take turns."""
    with st.session_state.setdefault("turn", threading.Lock()):
        _draw(site)


def _draw(site: Site) -> None:
    """There is no sidebar, which on a phone would be a drawer over the page."""
    begin("Avatar")
    bar = st.container(key="bar", gap="xsmall")
    links, controls = bar.container(key="links", horizontal=True, wrap=False, gap=None), bar.container()
    draws: dict[str, tuple[str, Callable[[], None]]] = {
        **{
            name: (icon, partial(_in_a_book, site, controls, page))
            for name, (icon, page) in BOOK_PAGES.items()
        },
        **{name: (icon, partial(page, site)) for name, (icon, page) in OTHER_PAGES.items()},
    }
    pages = st.session_state[PAGES] = {
        name: st.Page(draw, title=name, icon=f":material/{icon}:", url_path=name.lower())
        for name, (icon, draw) in draws.items()
    }
    chosen = st.navigation(list(pages.values()), position="hidden")
    for page in pages.values():
        links.page_link(page)
    if st.session_state.get("page") != chosen.title:
        st.session_state["page"], actions().outcome = chosen.title, None
    with st.bottom, errors_shown():
        show_progress(site)
    with errors_shown():
        read_address(site)
        chosen.run()
    with bar:
        run_script("page", "script", page=chosen.title, address=address(), done=actions().done)


def _in_a_book(site: Site, controls: DeltaGenerator, page: Callable[[Place], None]) -> None:
    books = site.workspace.readable_books()
    if not books:
        library_page(site)
        return
    row = controls.container(key="place", horizontal=True, wrap=False, gap="xsmall")
    with row:
        files = pick_book(site, books)
    if not files.is_up_to_date("dialogues"):
        notice("This book opens once its speakers have been found.")
        offer_reading_on(site, files, "Go on reading it")
    elif place := pick_place(site, site.book(files), row):
        with errors_shown(place.view):
            page(place)
