"""Buttons that change something. Each acts once, however often it is pressed while it works."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from avatar.schemas.errors import AvatarError
from avatar.story.view import View
from avatar.web.parts import Kind, explained, notice


@dataclass
class Actions:
    """Changed in place: reading the session's own state would let a second press cut the first short."""

    done: int = 0  # part of each button's key, so that a press on the page as it was finds no button
    outcome: tuple[str, str, Kind] | None = None  # of the last: its group, and what to say


def actions() -> Actions:
    found: Actions = st.session_state.setdefault("actions", Actions())
    return found


def action(
    label: str,
    group: str,
    work: Callable[[], str | None],
    *,
    key: str = "",
    doing: str = "Working",
    view: View | None = None,
    button: Callable[..., bool] = st.button,
    **looks: Any,
) -> None:
    """What `work` returns, or its error, is shown by `show_outcome(group)`."""
    state = actions()
    if not button(label, key=f"{group}-{label}-{key}-{state.done}", **looks):
        return
    with st.spinner(doing):
        try:
            said = work()
            state.outcome = (group, said, "hint") if said else None
        except (AvatarError, OSError) as error:
            state.outcome = group, explained(error, view), "error"
        finally:
            state.done += 1
    st.rerun()


def show_outcome(group: str) -> None:
    if (outcome := actions().outcome) and outcome[0] == group:
        with st.container(key="outcome"):
            notice(*outcome[1:])
