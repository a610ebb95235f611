"""The Profile page. Every claim opens onto its evidence in the text."""

from functools import partial

import streamlit as st

from avatar.story.excerpts import excerpt
from avatar.story.soul import POLES
from avatar.web.parts import notice, show
from avatar.web.place import Place


def profile_page(place: Place) -> None:
    if (profile := place.profile()) is None:
        return
    if place.site.model and not any(each.model for each in profile.made_by.values()):
        notice("This profile was made without a model, so parts of it are absent.")
        place.offer_ingestion("Fill them in")
    section = partial(show, profile=profile, excerpt=partial(excerpt, place.view))
    left, right = st.columns(2, gap="large")
    with left:
        section("biography")
        section("traits", poles=POLES)
        section("voice")
    with right:
        has_arc = place.files.is_up_to_date(f"arc:{profile.character_id}") or bool(profile.snapshots)
        section("conduct", people=profile.relationships, has_arc=has_arc)
