"""The Library page: the books in the workspace, and adding another."""

from functools import partial
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from avatar.flows.editing import make_series
from avatar.flows.removal import remove_book
from avatar.flows.sources import resolve
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles
from avatar.store.catalogue import find_listings
from avatar.store.shelf import read_shelf
from avatar.text.prose import fold
from avatar.web.actions import action, show_outcome
from avatar.web.ingestion import keep_upload
from avatar.web.parts import ask, distinct, errors_shown, go_to, notice, show
from avatar.web.place import BOOK
from avatar.web.site import Site

FEW_BOOKS = 3  # more get a search field
MOST_FOUND = 8


def library_page(site: Site) -> None:
    show("title", title="Library", subtitle="Turn a novel into characters you can talk to.")
    shelf, adding = st.columns([3, 2], gap="large")
    with shelf:
        _your_books(site)
    with adding:
        _ask_source(site)
        _ask_series(site)


def _your_books(site: Site) -> None:
    st.html("<h2>Your books</h2>")
    show_outcome("removed")
    books, readable = (
        site.workspace.books(),
        {each: each.manifest for each in site.workspace.readable_books()},
    )
    if not books:
        notice("Add one, or begin with the sample story.", title="No books yet")
    if len(books) >= FEW_BOOKS and (words := fold(st.text_input("Find among your books", live=True)).split()):
        names = {each: fold(f"{it.title} {it.author or ''}") for each, it in readable.items()}
        books = [each for each, name in names.items() if all(word in name for word in words)]
        if not books:
            notice("None of your books has those words in its title or its author's name.")
    for files in books:
        with st.container(border=True, key=f"book-{files.id}"):
            about = st.container()
            with st.container(horizontal=True, vertical_alignment="center"):
                with errors_shown():
                    _book(site, files, about)
                _ask_removal(site, files, readable[files].title if files in readable else files.id)
            show_outcome(f"book {files.id}")


def file_warnings(files: BookFiles) -> list[str]:
    step = files.manifest.steps.get("chapters")
    return step.warnings if step else []


def open_book(site: Site, files: BookFiles) -> NoReturn:
    st.session_state[BOOK] = files.id
    is_begun = not files.is_up_to_date("dialogues") or site.book(files).bookmark.saved != 0
    go_to("Chat" if is_begun else "Read")


def _book(site: Site, files: BookFiles, about: DeltaGenerator) -> None:
    steps = files.manifest.steps
    counts = steps["chapters"].counts if "chapters" in steps else {}
    is_unread = site.model and files.read_through < counts.get("chapters", 0)
    is_unfinished = is_unread or not (files.is_up_to_date("index") and files.profiled())
    with about:
        profiles = len(files.profiled())
        show("book", manifest=files.manifest, counts=counts, profiles=profiles, warnings=file_warnings(files))
    if st.button("Open", key=f"open-{files.id}"):
        open_book(site, files)
    if files.is_up_to_date("dialogues"):
        about_epub = "For an e-reader. A tap on a name says who that is, without spoilers."
        edition, name = partial(_epub, files), f"{files.id}.epub"
        st.download_button(
            "EPUB",
            edition,
            name,
            "application/epub+zip",
            f"epub-{files.id}",
            about_epub,
            "ignore",
            icon=":material/download:",
        )
    if is_unfinished:
        go_on = partial(site.ingest, files.id)
        action("Go on reading it", f"book {files.id}", go_on, disabled=site.is_ingesting)


def _epub(files: BookFiles) -> bytes:
    from avatar.export.epub import epub_edition

    return epub_edition(files)


def _ask_removal(site: Site, files: BookFiles, title: str) -> None:
    def remove(keep_yours: bool) -> str:
        remove_book(files, keep_yours=keep_yours)
        site.dismiss_ingestion()
        kept = " Your progress and conversations come back if you add it again."
        return "The book has been removed." + kept * keep_yours

    with st.popover("Remove", key=f"remove-{files.id}", type="tertiary", disabled=site.is_ingesting):
        if series := site.workspace.series_with([files.id]):
            notice(f"It is a book of the series {series[0].manifest.title}. Remove that first.")
            return
        show("aside", text=f"Remove {title}?")
        is_all = st.checkbox("Delete its conversations, progress and corrections too", key=f"all-{files.id}")
        action(
            "Remove the book",
            "removed",
            partial(remove, not is_all),
            key=files.id,
            doing="Removing",
            type="primary",
        )


def _ask_source(site: Site) -> None:
    """The form is a new one once a book has been taken, and keeps what was refused."""
    taken = st.session_state.setdefault("books taken", [])
    found = st.session_state.setdefault("books found", [])

    def read(source: str) -> None:
        site.ingest(source)
        taken.append(source)
        found.clear()

    def add() -> str | None:
        if sum(map(bool, (classic, typed, upload))) != 1:
            raise AvatarError(
                "Give one book: choose a classic or a file, or type a title, number or address."
            )
        if classic or upload or _is_a_source(site, typed):
            read(keep_upload(site.workspace, upload.name, upload.getvalue()) if upload else classic or typed)
            return None
        found[:] = find_listings(typed, site.workspace.raw)[:MOST_FOUND]
        return None if found else "Project Gutenberg has no English book with those words. Try fewer."

    st.html("<h2>Add a book</h2>")
    button = partial(action, button=st.form_submit_button, disabled=site.is_ingesting)
    with st.form(f"source-{len(taken)}"):
        shelf = {str(each.book): each.title for each in read_shelf().values()}
        classic = ask("A classic that comes ready read", shelf, str(len(taken)))
        typed = st.text_input("Or a title, Gutenberg number or web address").strip()
        upload = st.file_uploader("Or a text, HTML, EPUB, FB2, DOCX or PDF file")
        show("aside", text=f"Whoever speaks most is profiled first. Model: {site.model_name}")
        with st.container(horizontal=True):
            button("Add the book", "add", add, doing="Looking", type="primary")
            button("Use the sample story", "add", partial(read, "sample"))
    show_outcome("add")
    for each in found:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            show("listing", listing=each)
            action(
                "Add",
                "add",
                partial(read, str(each.number)),
                key=str(each.number),
                disabled=site.is_ingesting,
            )


def _is_a_source(site: Site, typed: str) -> bool:
    """Else it is a title. What looks like a path is not searched for."""
    try:
        resolve(site.workspace, typed, None)
    except AvatarError:
        return typed.startswith(("/", "~", "./", "../")) or typed[1:3] == ":\\"
    return True


def _ask_series(site: Site) -> None:
    books = site.workspace.readable_books()
    titles = distinct({each.id: each.manifest.title for each in books if not each.manifest.parts})
    if len(titles) < 2:
        return

    def join() -> str:
        series = make_series(site.workspace, name, chosen, replace=replace)
        return f"{series.manifest.title} is now among your books."

    st.html("<h2>Make a series</h2>")
    with st.form(f"series-{len(books)}"):
        name = st.text_input("Its name", key=f"series-name-{len(books)}")
        chosen = st.multiselect(
            "Its books, in reading order",
            list(titles),
            format_func=titles.__getitem__,
            key=f"series-books-{len(books)}",
        )
        replace = st.checkbox("Replace a series of that name")
        action(
            "Make the series",
            "series",
            join,
            doing="Joining the books",
            button=st.form_submit_button,
            disabled=site.is_ingesting,
        )
    show_outcome("series")
