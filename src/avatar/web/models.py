"""The Model page: what can be used here, and choosing one."""

import streamlit as st

from avatar.llm.choices import choices
from avatar.web.parts import errors_shown, show
from avatar.web.site import Site


def model_page(site: Site) -> None:
    show("title", title="Model", subtitle=f"In use: {site.model_name}")
    for number, choice in enumerate(choices()):
        with st.container(border=True), errors_shown():
            show("choice", choice=choice)
            if not choice.value.endswith(":MODEL") and st.button("Use this one", key=f"use-{number}"):
                site.choose(choice.value)
                st.rerun()
    with st.form("model"):
        typed = st.text_input("Or any other", placeholder="openai:MODEL")
        is_given = st.form_submit_button("Use it")
    if is_given:
        site.choose(typed)
        st.rerun()
