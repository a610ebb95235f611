"""The Arc page: feelings and relationships over the chapters, and who talks with whom."""

import math
from functools import partial

import streamlit as st

from avatar.runtime.course import emotion_courses, relationship_courses
from avatar.runtime.excerpts import excerpt, headings
from avatar.runtime.speech import network
from avatar.runtime.view import View
from avatar.schemas.profile import Profile
from avatar.web.parts import notice, show, show_drawing
from avatar.web.place import Place

MOST_TICKS = 16


def arc_page(place: Place) -> None:
    if (profile := place.profile()) is None:
        return
    view = place.view
    courses, company = st.columns(2, gap="large")
    with courses:
        if profile.snapshots or place.files.holds(f"arc:{profile.character_id}"):
            _courses(view, profile)
        else:
            notice(f"{profile.name} has not been followed through the chapters.", title="No arc yet")
            place.offer_ingestion("Trace the arc")
    with company:
        _network(view, profile)
        if profile.snapshots:
            show("chapters", profile=profile, headings=headings(view), excerpt=partial(excerpt, view))


def _courses(view: View, profile: Profile) -> None:
    show(
        "courses",
        headings=headings(view),
        tick=math.ceil(view.position / MOST_TICKS),
        emotions=emotion_courses(profile),
        relationships=relationship_courses(view, profile),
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
