"""Gives each character an id that lasts through re-ingestion, renames, merges and splits."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count

from avatar.schemas.dialogue import Character
from avatar.text.prose import slug

# Windows refuses these as file names.
RESERVED = {"con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10))}


def assign_ids(cast: list[Character], previous: Sequence[Character]) -> list[Character]:
    """`cast` comes with the ids that its names gave before any rename, and those of anyone merged in."""
    links = _links(cast, previous)
    ids: dict[int, str] = {}
    heirs: dict[int, int] = {}
    for new, old in links:
        if new not in ids and old not in heirs:
            ids[new], heirs[old] = previous[old].character_id, new
    for new, old in links:
        heirs.setdefault(old, new)
    _reclaim(cast, previous, ids)
    taken = RESERVED | {id_ for old in previous for id_ in (old.character_id, *old.former_ids)}
    for number, character in enumerate(cast):
        if number not in ids:
            ids[number] = _unused(character.character_id or "character", taken)
            taken.add(ids[number])
    former = {number: set() if previous else set(one.former_ids) for number, one in enumerate(cast)}
    for old, new in heirs.items():
        former[new] |= {previous[old].character_id, *previous[old].former_ids}
    live = set(ids.values())
    return [
        character.model_copy(update={"character_id": ids[n], "former_ids": sorted(former[n] - live)})
        for n, character in enumerate(cast)
    ]


def _links(cast: list[Character], previous: Sequence[Character]) -> list[tuple[int, int]]:
    """Pairs of a new and an old character that share names, the likeliest first."""
    bearers: dict[str, list[int]] = defaultdict(list)
    for old, character in enumerate(previous):
        for text in _keys(character):
            bearers[text].append(old)
    scores: Counter[tuple[int, int]] = Counter()
    for new, character in enumerate(cast):
        keys = _keys(character)
        for text, chapter in keys.items():
            for old in bearers[text][:20]:
                scores[new, old] += 2 + (_keys(previous[old])[text] == chapter)
    for new, old in scores:
        ours, theirs = cast[new], previous[old]
        scores[new, old] += 100 * (ours.name == theirs.name) + 50 * (ours.character_id == theirs.character_id)
        scores[new, old] += 2 * (slug(theirs.name) in map(slug, _keys(ours)))
    return sorted(scores, key=lambda p: (-scores[p], -cast[p[0]].lines, -previous[p[1]].lines, p))


def _keys(character: Character) -> dict[str, int]:
    keys = {slug(alias.text): alias.first_chapter for alias in character.aliases}
    if character.narrates and not keys:
        keys["narrator"] = character.narrates[0]
    return dict.fromkeys([*character.former_ids, slug(character.name)], character.first_chapter) | keys


def _reclaim(cast: list[Character], previous: Sequence[Character], ids: dict[int, str]) -> None:
    """When a merge is undone, the absorbed character gets their id back."""
    free = {id_ for old in previous for id_ in old.former_ids} - set(ids.values())
    for number, character in enumerate(cast):
        if number not in ids and character.character_id in free:
            ids[number] = character.character_id
            free.remove(character.character_id)


def _unused(wanted: str, taken: set[str]) -> str:
    numbered = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return next(each for each in numbered if each not in taken)
