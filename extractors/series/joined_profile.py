"""Makes one profile of a character's profiles in several books."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean
from typing import TypeVar

from avatar.schemas.dialogue import Character
from avatar.schemas.profile import TRAITS, Profile, Trait

Item = TypeVar("Item")


def join_profiles(parts: Sequence[Profile], character: Character, series: str) -> Profile:
    """`parts` are in order, and shifted. Claims keep their chapters, so the view hides later ones."""
    fullest = max(parts, key=lambda part: part.voice.words)
    rated = {name: [part.big_five[name] for part in parts if name in part.big_five] for name in TRAITS}
    return Profile(
        character_id=character.character_id,
        name=character.name,
        aliases=character.aliases,
        book=series,
        voice=fullest.voice.model_copy(
            update={"samples": [each for part in parts for each in part.voice.samples]}
        ),
        biography=sorted(
            _once((each for part in parts for each in part.biography), lambda each: each.description),
            key=lambda each: each.name or "",
        ),
        big_five={
            name: Trait(
                score=fmean(t.score for t in traits), evidence=[e for t in traits for e in t.evidence]
            )
            for name, traits in rated.items()
            if traits
        },
        speech_patterns=fullest.speech_patterns,
        values=_once((each for part in parts for each in part.values), lambda each: each.name),
        reasoning_style=_once(
            (each for part in parts for each in part.reasoning_style), lambda each: each.name
        ),
        habits=_once(
            (each for part in parts for each in part.habits), lambda each: each.name or each.description
        ),
        relationships=[each for part in parts for each in part.relationships],
        rules=_once(
            (each for part in parts for each in part.rules), lambda each: (each.trigger_id, each.action_id)
        ),
        snapshots=[each for part in parts for each in part.snapshots],
        made_by={name: way for part in parts for name, way in part.made_by.items() if way.model},
        absent={
            name: why for name, why in fullest.absent.items() if all(name in part.absent for part in parts)
        },
    )


def _once(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[Item]:
    """The earliest of each."""
    found: dict[Hashable, Item] = {}
    for item in items:
        found.setdefault(key(item), item)
    return list(found.values())
