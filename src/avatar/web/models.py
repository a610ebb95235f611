"""The Model page: what can be used here, and choosing one."""

from functools import partial

import streamlit as st

from avatar.llm.choices import choices
from avatar.web.actions import action, show_outcome
from avatar.web.parts import show
from avatar.web.site import Site


def model_page(site: Site) -> None:
    def choose(name: str) -> str:
        site.choose(name)
        return f"Now in use: {site.model_name}"

    show("title", title="Model", subtitle=f"In use: {site.model_name}")
    for number, choice in enumerate(choices()):
        with st.container(border=True):
            show("choice", choice=choice)
            if not choice.value.endswith(":MODEL"):
                action("Use this one", f"model-{number}", partial(choose, choice.value), doing="Checking")
                show_outcome(f"model-{number}")
    with st.form("model"):
        typed = st.text_input("Or any other", placeholder="openai:MODEL")
        action("Use it", "model", partial(choose, typed), doing="Checking", button=st.form_submit_button)
    show_outcome("model")
