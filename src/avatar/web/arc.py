"""The Arc page: feelings and relationships over the chapters, and who talks with whom."""

import math
from functools import partial

import streamlit as st

from avatar.schemas.profile import Profile
from avatar.story.excerpts import excerpt, headings
from avatar.story.social_graph import network
from avatar.story.timelines import emotion_timelines, relationship_timelines
from avatar.story.view import View
from avatar.web.parts import notice, show, show_drawing
from avatar.web.place import Place

MOST_TICKS = 16


def arc_page(place: Place) -> None:
    if (profile := place.profile()) is None:
        return
    view = place.view
    if profile.character_id in view.newcomers:
        notice("Their arc begins once you have finished this chapter.")
        return
    timelines, graph = st.columns(2, gap="large")
    with timelines:
        if profile.snapshots or place.files.is_up_to_date(f"arc:{profile.character_id}"):
            _timelines(view, profile)
        else:
            notice(f"{profile.name} has not been followed through the chapters.", title="No arc yet")
            place.offer_ingestion("Trace the arc")
    with graph:
        _network(view, profile)
        if profile.snapshots:
            show("chapters", profile=profile, headings=headings(view), excerpt=partial(excerpt, view))


def _timelines(view: View, profile: Profile) -> None:
    show(
        "timelines",
        headings=headings(view),
        tick=math.ceil(view.position / MOST_TICKS),
        emotions=emotion_timelines(profile),
        relationships=relationship_timelines(view, profile),
    )


def _network(view: View, profile: Profile) -> None:
    """The character in the middle, and the others on a circle of radius 1."""
    found = network(view, profile.character_id)
    others = found.people[1:]
    angles = {
        each.character_id: math.tau * (number + 0.5) / len(others) for number, each in enumerate(others)
    }
    spots = {key: (math.sin(angle), -math.cos(angle)) for key, angle in angles.items()}
    show_drawing(
        "network", network=found, focus=profile.character_id, spots={profile.character_id: (0, 0), **spots}
    )
