"""The Chat page."""

import streamlit as st

from avatar.memory.mood import Mood
from avatar.runtime.persona import Controls, Persona
from avatar.runtime.record import TurnRecord
from avatar.schemas.user import Turn, Who
from avatar.story.excerpts import headings
from avatar.text.language import ENGLISH
from avatar.web.parts import errors_shown, notice, show, show_as_it_comes
from avatar.web.place import Place
from avatar.web.ring import live_ring
from avatar.web.scene import pick_room, show_room

NO_MODEL = "Start the app with `avatar web --llm local`, or name another model. The other pages need none."
ENGLISH_ONLY = "This model writes only English. For other languages use `--llm local`."


def chat_page(place: Place) -> None:
    if (profile := place.profile()) is None:
        return
    site, view = place.site, place.view
    message = st.chat_input(f"Say something to {profile.name}", disabled=not site.model, submit_mode="stop")
    talk, feelings = st.columns([5, 2], gap="large")
    with feelings, st.container(key="feelings"):
        me = view.story.character(profile.character_id)
        live_ring(Mood(site.book(place.files).bookmark.store, Who.of(place.files.id, me), profile))
    with talk, errors_shown(view):
        if site.model is None:
            notice(NO_MODEL, "warning", title="Chat needs a model")
        elif room := pick_room(place, [(place.files.id, profile.character_id, view.position)], "chat"):
            show_room(place, room, message)
        else:
            _conversation(place, site.persona(view, profile.character_id), message)


def _conversation(place: Place, persona: Persona, message: str | None) -> None:
    history = Controls(persona).history()
    with st.container():
        for turn in history:
            _turn(place, persona.name, turn)
        if message:
            _answer(place, persona, message)
        elif not history:
            text = f"{persona.name} knows the story as far as you have read it, and no further. "
            text += place.view.how_far_read
            notice(text, title="Begin the conversation")
    if (history or message) and st.button("New conversation", icon=":material/refresh:", type="tertiary"):
        with place.site.using_model(persona) as worker:
            worker.run(persona.new_conversation)
        st.rerun()


def _turn(place: Place, name: str, turn: Turn) -> None:
    show("message", name=None, text=turn.user_text)
    why = TurnRecord.model_validate(turn.details)
    show("message", name=name, text=f"{turn.reply}\n\n{why.notice}".strip())
    show("why", why=why, headings=headings(place.view))


def _answer(place: Place, persona: Persona, message: str) -> None:
    show("message", name=None, text=message)
    site = place.site
    with errors_shown(place.view), site.using_model(persona) as worker:
        show_as_it_comes(persona.name, worker.each(persona.stream(message)))
        worker.allow_time()
        if why := Controls(persona).why():
            show("why", why=why, headings=headings(place.view))
        if site.model and site.model.english_only and why and why.language != ENGLISH:
            notice(ENGLISH_ONLY, "warning")
        if warnings := worker.run(lambda: site.settle(persona)):
            notice(warnings, "warning")
