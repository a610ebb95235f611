"""The frame of the app: the navigation, and what surrounds each page."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from avatar.web.arc import arc_page
from avatar.web.chat import chat_page
from avatar.web.companion import companion_page
from avatar.web.dialogue import dialogue_page
from avatar.web.group import group_page
from avatar.web.library import library_page
from avatar.web.models import model_page
from avatar.web.parts import FOLDER, begin, errors_shown, notice
from avatar.web.place import Place, pick_book, pick_place
from avatar.web.profile import profile_page
from avatar.web.progress import show_progress
from avatar.web.reading import reading_page
from avatar.web.site import Site

BOOK_PAGES = (
    ("Chat", "chat_bubble", chat_page),
    ("Group", "groups", group_page),
    ("Recap", "history_edu", companion_page),
    ("Profile", "person", profile_page),
    ("Arc", "timeline", arc_page),
    ("Dialogue", "format_quote", dialogue_page),
)


def show_app(site: Site) -> None:
    begin("Avatar")
    st.logo(FOLDER / "logo.svg", size="large")
    pages = [_page(title, icon, partial(_in_a_book, site, page)) for title, icon, page in BOOK_PAGES]
    pages.insert(2, _page("Read", "menu_book", partial(_in_a_book, site, partial(reading_page, pages[0]))))
    pages.append(_page("Library", "library_books", partial(library_page, site, pages[0])))
    pages.append(_page("Model", "neurology", partial(model_page, site)))
    chosen = st.navigation(pages, position="top")
    with st.container(), errors_shown():
        show_progress(site)
    with errors_shown():
        chosen.run()


def _page(title: str, icon: str, draw: Callable[[], None]) -> st.Page:
    return st.Page(draw, title=title, icon=f":material/{icon}:", url_path=title.lower())


def _in_a_book(site: Site, page: Callable[[Place], None]) -> None:
    books = site.workspace.readable_books()
    if not books:
        library_page(site, None)
        return
    files = pick_book(books)
    if site.is_ingesting and not files.is_up_to_date("dialogues"):
        notice("This book opens once its speakers have been found.")
    elif place := pick_place(site, site.book(files)):
        with errors_shown(place.view):
            page(place)
