"""The Library page: the books in the workspace, and adding another."""

from pathlib import Path

import streamlit as st

import avatar.sample
from avatar.flows.editing import make_series
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles
from avatar.web.ingestion import keep_upload
from avatar.web.parts import errors_shown, notice, show
from avatar.web.place import BOOK
from avatar.web.site import Site


def library_page(site: Site, opens_at: st.Page | None) -> None:
    show("title", title="Library", subtitle="Turn a novel into characters you can talk to.")
    shelf, adding = st.columns([3, 2], gap="large")
    with shelf:
        st.html("<h2>Your books</h2>")
        books = site.workspace.books()
        if not books:
            notice("Add one, or begin with the sample story.", title="No books yet")
        for files in books:
            with st.container(border=True), errors_shown():
                _book(site, files, opens_at)
    with adding, errors_shown():
        st.html("<h2>Add a book</h2>")
        if source := _ask_source(site):
            site.ingest(source)
            st.rerun()
    with adding, errors_shown():
        _ask_series(site)


def _ask_series(site: Site) -> None:
    books = [each.id for each in site.workspace.readable_books() if not each.manifest.parts]
    if len(books) < 2:
        return
    st.html("<h2>Make a series</h2>")
    with st.form("series"):
        name, chosen = st.text_input("Its name"), st.multiselect("Its books, in reading order", books)
        replace = st.checkbox("Replace a series of that name")
        is_given = st.form_submit_button("Make the series", disabled=site.is_ingesting)
    if is_given:
        with st.spinner("Joining the books"):
            make_series(site.workspace, name.strip(), chosen, replace=replace)
        st.rerun()


def _book(site: Site, files: BookFiles, opens_at: st.Page | None) -> None:
    manifest = files.manifest
    counts = manifest.steps["chapters"].counts if "chapters" in manifest.steps else {}
    show("book", manifest=manifest, counts=counts, profiles=len(files.profiled()))
    with st.container(horizontal=True):
        if opens_at and st.button("Open", key=f"open-{files.id}"):
            st.session_state[BOOK] = files.id
            st.switch_page(opens_at)
        unfinished = not (files.is_up_to_date("index") and files.profiled())
        if unfinished and st.button(
            "Finish reading it", key=f"finish-{files.id}", disabled=site.is_ingesting
        ):
            site.ingest(files.id, until="read" if files.profiled() else "arc")  # a profile is kept
            st.rerun()


def _ask_source(site: Site) -> str | None:
    with st.form("source"):
        typed = st.text_input("Gutenberg number, URL or path", placeholder="1661").strip()
        upload = st.file_uploader("Or a text, HTML, EPUB, FB2, DOCX or PDF file")
        show("aside", text=f"Whoever speaks most is profiled first. Model: {site.model_name}")
        with st.container(horizontal=True):
            given = st.form_submit_button("Read the book", type="primary", disabled=site.is_ingesting)
            sample = st.form_submit_button("Use the sample story", disabled=site.is_ingesting)
    if sample:
        return str(Path(avatar.sample.__path__[0], "sample.txt"))
    if not given:
        return None
    if bool(typed) == bool(upload):
        raise AvatarError("Give one book: either type its number, URL or path, or choose a file.")
    return keep_upload(site.workspace, upload.name, upload.getvalue()) if upload else typed
