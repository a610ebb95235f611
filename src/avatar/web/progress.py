"""The panel that follows an ingestion, at the foot of whichever page is open."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from avatar.story.excerpts import without_later_names
from avatar.story.view import View
from avatar.web.actions import action, show_outcome
from avatar.web.ingestion import Ingestion
from avatar.web.library import file_warnings, open_book
from avatar.web.parts import errors_shown, notice, show
from avatar.web.site import Site

STAGE_NAMES = ("Text", "Chapters", "Speakers", "Search index", "Notes", "Profile", "Arc")


def show_progress(site: Site) -> None:
    if (run := site.ingestion) is None:
        return
    with st.container(border=True, key="progress", gap="xsmall"):
        if run.running:
            _follow(run, run.stages_done)
        else:
            _outcome(site, run)


@st.fragment(run_every=1)
def _follow(run: Ingestion, drawn_at: int) -> None:
    """The whole page is drawn again after each stage, which may have made what it lacks."""
    with errors_shown():
        if not run.running or run.stages_done != drawn_at:
            st.rerun()
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            _stages(run, "Reading")
            st.button("Stop", key="stop-reading", on_click=run.stop)


def _outcome(site: Site, run: Ingestion) -> None:
    book = run.book
    warnings = file_warnings(book) if book and run.given != book.id else []
    if run.failure:
        _stages(run, "Could not read")
        notice(_unspoilt(site, run, run.failure), "error")
    elif run.stopped:
        _stages(run, "Stopped reading")
    elif book and book.manifest.source != run.source:
        _stages(run, "You already have")
    else:
        _stages(run, "Read, but check" if warnings else "Finished reading")
    if warnings:
        notice("\n".join(warnings), "warning")
    with st.container(horizontal=True):
        if run.stopped or (run.failure and book):
            action("Go on", "progress", partial(site.ingest, run.given, run.character_id), type="primary")
        elif book and run.given != book.id and st.button("Open the book", type="primary"):
            site.dismiss_ingestion()
            open_book(site, book)
        st.button("Close", on_click=site.dismiss_ingestion)
    show_outcome("progress")


def _unspoilt(site: Site, run: Ingestion, message: str) -> str:
    if run.book is None or not (run.book.is_up_to_date("chapters") and run.book.is_up_to_date("dialogues")):
        return message
    book = site.book(run.book)
    return without_later_names(View(book.story, book.bookmark.saved or 0), message)


def _stages(run: Ingestion, state: str) -> None:
    source = f"book {run.source}" if run.source.isdecimal() else PurePath(run.source).name
    title = book.manifest.title if (book := run.book) else source
    show("stages", state=state, title=title, names=STAGE_NAMES, done=run.stages_done, run=run)
