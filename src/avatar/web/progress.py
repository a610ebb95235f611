"""The panel that follows an ingestion, above whichever page is open."""

import streamlit as st

from avatar.story.excerpts import without_later_names
from avatar.story.view import View
from avatar.web.ingestion import Ingestion
from avatar.web.parts import errors_shown, notice, show
from avatar.web.place import BOOK
from avatar.web.site import Site

STAGE_NAMES = {
    "download": "Text",
    "chapters": "Chapters",
    "dialogues": "Speakers",
    "index": "Search index",
    "read": "Notes",
    "profile": "Profile",
    "arc": "Arc",
}


def show_progress(site: Site) -> None:
    if (run := site.ingestion) is None:
        return
    with st.container(border=True):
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
        _stages(run, "Reading")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Stop", on_click=run.stop)
            _log(run)


def _outcome(site: Site, run: Ingestion) -> None:
    _stages(
        run, "Could not finish" if run.failure else "Stopped reading" if run.stopped else "Finished reading"
    )
    if run.failure:
        notice(_unspoilt(site, run, run.failure), "error")
    elif run.stopped:
        notice("What was finished is kept, and the next run goes on from there.")
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Close"):
            if run.book:
                st.session_state[BOOK] = run.book.id
            _close(site)
        _log(run)


def _unspoilt(site: Site, run: Ingestion, message: str) -> str:
    if run.book is None or not (run.book.is_up_to_date("chapters") and run.book.is_up_to_date("dialogues")):
        return message
    book = site.book(run.book)
    return without_later_names(View(book.story, book.bookmark.saved or 0), message)


def _close(site: Site) -> None:
    site.ingestion = None
    st.rerun()


def _stages(run: Ingestion, state: str) -> None:
    title = book.manifest.title if (book := run.book) else run.source
    names = [STAGE_NAMES[stage] for stage in run.stages]
    show("stages", state=state, title=title, names=names, done=run.stages_done, run=run)


def _log(run: Ingestion) -> None:
    if st.toggle("Show the log, which may name people you have not met", key="log"):
        show("log", text="\n".join(run.log[-200:]) or "Nothing yet.")
