"""The Recap page: the story so far, who is who, and questions."""

from functools import partial

import streamlit as st

from avatar.runtime.questions import Answer, answer_question
from avatar.runtime.recaps import tell_recap
from avatar.schemas.model import is_capable
from avatar.story.excerpts import excerpt
from avatar.story.recap import paragraphs
from avatar.story.who_is import who_is
from avatar.text.language import LANGUAGES
from avatar.web.parts import errors_shown, link, notice, show
from avatar.web.place import Place


def companion_page(place: Place) -> None:
    place.title("The story so far")
    story, people = st.columns([3, 2], gap="large")
    with story, st.container(horizontal=True, wrap=False):
        own = place.view.story.language_name
        since = st.number_input("Since chapter", 0, place.view.position, 0)
        words = st.number_input("Words", 20, 20_000, 400, step=100)
        choices = list(dict.fromkeys([own, *LANGUAGES.values()]))
        language = st.selectbox("Language", choices, key=f"language-{own}", persist_state="session")
    wanted = None if language == own else language
    with people:
        with errors_shown():  # its message has only the name that was typed
            if name := st.text_input(
                "Who or what is…", placeholder="A name or a role, however spelt", key="who-is"
            ).strip():
                show("who", entry=who_is(place.view, name))
        _questions(place, wanted)
    with story, errors_shown(place.view):
        _recap(place, since, words, wanted)


def _recap(place: Place, since: int, words: int, language: str | None) -> None:
    view, model = place.view, place.site.model
    tell = partial(tell_recap, view, since, words, language)
    if model and (language or is_capable(model)):
        with st.spinner("Writing the recap"), place.site.using_model() as worker:
            episodes = worker.run(partial(tell, model))
    else:
        episodes = tell("none")
    show("recap", paragraphs=paragraphs(episodes))
    if view.story.read_through < view.position:
        notice(view.how_far_read)


def _questions(place: Place, language: str | None) -> None:
    """Each may follow up the last. Those that were asked further on in the book are not shown."""
    view, site = place.view, place.site
    asked: list[tuple[int, str, Answer]] = st.session_state.setdefault(f"asked-{place.files.id}", [])
    thread = [(question, answer) for read_to, question, answer in asked if read_to <= view.read_to]
    for question, answer in thread:
        show("message", name=None, text=question)
        show("message", name="The book", text=answer.text or answer.notice)
        show("sources", passages=[excerpt(view, each) for each in answer.sources])
    with st.form(f"ask-{len(asked)}", border=False):
        label = "Ask more" if thread else "Ask about the book"
        question = st.text_input(label, key=f"question-{len(asked)}")
        with st.container(horizontal=True):
            is_asked = st.form_submit_button("Ask", disabled=not site.model)
            if thread:
                st.form_submit_button("New subject", type="tertiary", on_click=asked.clear)
    if not site.model:
        link("Model", "Questions need a model")
    if is_asked:
        with errors_shown(view):
            after = thread[-1][1] if thread else None
            with st.spinner("Looking it up"), site.using_model() as worker:
                answer = worker.run(partial(answer_question, view, question, site.model, language, after))
                asked.append((view.read_to, question, answer))
            st.rerun()
