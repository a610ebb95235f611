"""The Profile page. Every claim opens onto its evidence in the text."""

from functools import partial

import streamlit as st

from avatar.runtime.excerpts import excerpt
from avatar.runtime.soul import POLES, people
from avatar.web.parts import show
from avatar.web.place import Place


def profile_page(place: Place) -> None:
    if (profile := place.profile()) is None:
        return
    section = partial(show, profile=profile, excerpt=partial(excerpt, place.view))
    left, right = st.columns(2, gap="large")
    with left:
        section("traits", poles=POLES)
        section("voice")
    with right:
        has_arc = place.files.holds(f"arc:{profile.character_id}") or bool(profile.snapshots)
        section("conduct", people=people(profile), has_arc=has_arc)
