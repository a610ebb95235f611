"""Makes one profile of a character's profiles in several books."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

from avatar.schemas.dialogue import Character
from avatar.schemas.profile import TRAITS, Profile, Quality, Rating, SpeechPattern, Trait

Item = TypeVar("Item")


def join_profiles(parts: Sequence[Profile], character: Character, series: str) -> Profile:
    """`parts` are in order, and shifted. Claims keep their chapters, so the view hides later ones."""
    fullest = max(parts, key=lambda part: part.voice.words)
    rated = {name: [part.big_five[name] for part in parts if name in part.big_five] for name in TRAITS}
    samples = [each for part in parts for each in part.voice.samples]
    absent = {name: why for name, why in fullest.absent.items() if all(name in p.absent for p in parts)}

    def every(field: str) -> list[Any]:
        return [each for part in parts for each in getattr(part, field)]

    return Profile(
        character_id=character.character_id,
        name=character.name,
        aliases=character.aliases,
        book=series,
        voice=fullest.voice.model_copy(update={"samples": samples}),
        biography=sorted(_once(every("biography"), lambda q: q.description), key=lambda q: q.name or ""),
        big_five={name: _joined_trait(traits) for name, traits in rated.items() if traits},
        speech_patterns=_once(every("speech_patterns"), _wording),
        values=_once(every("values"), _wording),
        reasoning_style=_once(every("reasoning_style"), _wording),
        habits=_once(every("habits"), _wording),
        relationships=every("relationships"),
        rules=_once(every("rules"), lambda each: (each.trigger, each.from_chapter)),
        snapshots=every("snapshots"),
        made_by={name: way for part in parts for name, way in part.made_by.items() if way.model},
        absent=absent,
    )


def _joined_trait(traits: Sequence[Trait]) -> Trait:
    ratings = [Rating(**r.model_dump(exclude={"earlier"})) for one in traits for r in (*one.earlier, one)]
    return Trait(**dict(ratings[-1]), earlier=ratings[:-1])


def _wording(claim: Quality | SpeechPattern) -> Hashable:
    label = claim.name if isinstance(claim, Quality) else claim.phrase
    return label or claim.description, claim.until_chapter


def _once(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[Item]:
    """The earliest of each."""
    found: dict[Hashable, Item] = {}
    for item in items:
        found.setdefault(key(item), item)
    return list(found.values())
