"""The Dialogue page: every line read so far, and the cast that speaks them."""

import math

import streamlit as st

from avatar.schemas.dialogue import CONFIDENT, Line
from avatar.story.excerpts import headings
from avatar.story.social_graph import spoken_lines
from avatar.story.view import View
from avatar.story.whos_who import whos_who
from avatar.web.correcting import correct_book
from avatar.web.parts import errors_shown, link, notice, pick, show
from avatar.web.place import Place

PAGE_SIZE = 50
ANYONE, UNKNOWN = "*", "?"  # no id has these characters


def dialogue_page(place: Place) -> None:
    place.title("Dialogue")
    view = place.view
    if not view.position:
        notice("A chapter's dialogue comes here once you have finished it.")
        link("Read", "Read the book")
        return
    lines, cast = st.columns([5, 2], gap="large")
    with lines:
        with errors_shown(view):
            correct_book(place)
        _table(_filtered(view))
    with cast:
        show("cast", cast=[(each, whos_who(view, each).description) for each in view.cast])


def _filtered(view: View) -> list[Line]:
    speakers = {ANYONE: "Anyone", UNKNOWN: "Unknown"}
    speakers |= {each.character_id: each.name for each in view.cast if each.lines}
    chapters = {0: "All so far"} | {number: f"{number} · {title}" for number, title in headings(view).items()}
    first, second, third = st.columns(3)
    with first:
        speaker = pick("Speaker", speakers, f"speaker-{view.story.files.id}")
    with second:
        chapter = pick("Chapter", chapters, f"chapter-{view.story.files.id}")
    confidence = third.slider("Confidence", 0.0, 1.0, (0.0, 1.0), step=0.05)
    only = [] if speaker == ANYONE else [None if speaker == UNKNOWN else speaker]
    lines = spoken_lines(view, speakers=only, chapter=chapter or None, confidence=confidence)
    return lines if st.toggle("In story order") else sorted(lines, key=lambda line: line.confidence)


def _table(lines: list[Line]) -> None:
    if not lines:
        notice("No line fits these filters.")
        return
    pages = math.ceil(len(lines) / PAGE_SIZE)
    first = (st.pagination(pages) - 1) * PAGE_SIZE if pages > 1 else 0
    show("lines", lines=lines[first : first + PAGE_SIZE], first=first, total=len(lines), confident=CONFIDENT)
