"""One character's feelings: Plutchik's wheel with a bar for each, or Russell's circumplex."""

import streamlit as st

from avatar.memory import emotion
from avatar.memory.mood import Mood
from avatar.web.parts import begin, errors_shown, show, show_drawing

REFRESH = 2  # seconds


@st.fragment(run_every=REFRESH)
def live_ring(mood: Mood) -> None:
    with errors_shown():
        levels = mood.levels()
        if mood.is_circumplex:
            now, rest = mood.shown(levels), mood.shown(mood.baseline)
            show_drawing("circumplex", now=now, rest=rest, mood=mood, phrase=emotion.phrase(levels))
            return
        later = emotion.decayed(levels, mood.baseline, 1 / mood.half_life)
        show_drawing("ring", levels=levels, later=later, mood=mood, phrase=emotion.phrase(levels))


def show_ring_alone(name: str, mood: Mood) -> None:
    begin("Avatar")
    with st.container(key="ring-alone"):
        show("title", title=name, subtitle=f"Feelings toward the user “{mood.store.user}”")
        live_ring(mood)
