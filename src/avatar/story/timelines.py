"""A character's feelings and relationships over the chapters of a profile."""

from collections import defaultdict
from dataclasses import dataclass

from avatar.schemas.profile import EMOTIONS, Emotion, Profile, Relationship
from avatar.story.view import View


@dataclass(frozen=True)
class Timeline:
    name: str
    stances: dict[int, Relationship]  # by chapter, from the first in which there is one


def emotion_timelines(profile: Profile) -> dict[Emotion, dict[int, float]]:
    """Each emotion's level, by chapter. `profile` is the view's."""
    return {axis: {each.chapter: each.emotions[axis] for each in profile.snapshots} for axis in EMOTIONS}


def relationship_timelines(view: View, profile: Profile, count: int = 8) -> list[Timeline]:
    """The relationships that most chapters had something to say about. `profile` is the view's."""
    stances: dict[str, dict[int, Relationship]] = defaultdict(dict)
    for snapshot in profile.snapshots:
        for stance in snapshot.relationships:
            stances[stance.character_id][snapshot.chapter] = stance
    timelines = [
        Timeline(each.name, stances[each.character_id]) for each in view.cast if each.character_id in stances
    ]
    return sorted(
        timelines, key=lambda timeline: -len({each.from_chapter for each in timeline.stances.values()})
    )[:count]
