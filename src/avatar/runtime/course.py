"""The course of a character's feelings and relationships over the chapters of a profile."""

from collections import defaultdict
from dataclasses import dataclass

from avatar.runtime.view import View
from avatar.schemas.profile import EMOTIONS, Emotion, Profile, Relationship


@dataclass(frozen=True)
class Course:
    name: str
    stances: dict[int, Relationship]  # by chapter, from the first in which there is one


def emotion_courses(profile: Profile) -> dict[Emotion, dict[int, float]]:
    """Each emotion's level, by chapter. `profile` is the view's."""
    return {axis: {each.chapter: each.emotions[axis] for each in profile.snapshots} for axis in EMOTIONS}


def relationship_courses(view: View, profile: Profile, count: int = 8) -> list[Course]:
    """The relationships that most chapters had something to say about. `profile` is the view's."""
    stances: dict[str, dict[int, Relationship]] = defaultdict(dict)
    for snapshot in profile.snapshots:
        for stance in snapshot.relationships:
            stances[stance.character_id][snapshot.chapter] = stance
    courses = [
        Course(each.name, stances[each.character_id]) for each in view.cast if each.character_id in stances
    ]
    return sorted(courses, key=lambda course: -len({each.from_chapter for each in course.stances.values()}))[
        :count
    ]
