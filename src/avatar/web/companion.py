"""The Recap page: the story so far, who is who, and questions."""

from functools import partial

import streamlit as st

from avatar.runtime.questions import answer_question
from avatar.runtime.translation import in_language
from avatar.story.excerpts import excerpt, headings
from avatar.story.recap import recap
from avatar.story.who_is import who_is
from avatar.text.language import LANGUAGES
from avatar.web.parts import errors_shown, notice, show
from avatar.web.place import Place


def companion_page(place: Place) -> None:
    place.title("The story so far")
    story, people = st.columns([3, 2], gap="large")
    with people:
        own = place.view.story.language_name
        choices = list(dict.fromkeys([own, *LANGUAGES.values()]))
        language = st.selectbox("Language", choices, key=f"language-{own}", persist_state="session")
        with errors_shown():  # its message has only the name that was typed
            if name := st.text_input("Who is…", placeholder="A name, however spelt").strip():
                show("who", entry=who_is(place.view, name))
        with errors_shown(place.view):
            _ask(place, language)
    with story, errors_shown(place.view):
        _recap(place, language)


def _recap(place: Place, language: str) -> None:
    view, (first, second) = place.view, st.columns(2)
    since = first.number_input("Since chapter", 0, view.position, 0)
    episodes = recap(view, since, second.number_input("Words", 20, 20_000, 400, step=100))
    texts = [each.text for each in episodes]
    if language != view.story.language_name:
        with st.spinner("Translating"), place.site.using_model() as worker:
            texts = worker.run(partial(in_language, place.files, texts, language, place.site.model or "none"))
    show("recap", chapters=zip((headings(view)[each.chapter] for each in episodes), texts, strict=True))
    if view.story.read_through < view.position:
        notice(view.how_far_read)


def _ask(place: Place, language: str) -> None:
    with st.form("ask", border=False):
        question = st.text_input("Ask about the book")
        if not st.form_submit_button("Ask", disabled=not place.site.model):
            return
    with st.spinner("Looking it up"), place.site.using_model() as worker:
        wanted = None if language == place.view.story.language_name else language
        answer = worker.run(partial(answer_question, place.view, question, place.site.model, wanted))
    show("message", name="The book", text=answer.text or answer.notice)
    for source in answer.sources:
        show("passage", passage=excerpt(place.view, source))
