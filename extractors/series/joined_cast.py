"""Makes one cast of several books' casts."""

from collections.abc import Sequence

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.character_ids import assign_ids
from avatar.extractors.dialogue.parsed_book import NAMELESS
from avatar.schemas.corrections import Corrections
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.store.cast import find_character
from avatar.text.names import REAL_PART
from avatar.text.prose import RUNS_ON, fold, slug

A_PART = 5  # lines

Member = tuple[int, Character]  # with the number of their book


def join_casts(
    casts: Sequence[Sequence[Character]], corrections: Corrections, previous: Sequence[Character]
) -> list[tuple[Character, list[Member]]]:
    """Each person of the series, and who they are in its books. Chapters must be the series' already."""
    groups: list[list[Member]] = []
    for number, cast in enumerate(casts):
        for character in cast:
            free = (group for group in groups if group[-1][0] != number)
            scored = [(max(_likeness(character, each) for _, each in group), group) for group in free]
            score, best = max(scored, key=lambda pair: (pair[0], pair[1][0][1].lines), default=(0, []))
            if not score:
                groups.append(best := [])
            best.append((number, character))
    for merge in corrections.merge:
        kept, *others = (_find(groups, name) for name in merge.names)
        for other in (each for each in others if each is not kept and each in groups):
            groups.remove(other)
            kept += other
    people = _named(groups)
    for rename in corrections.rename:
        place = groups.index(_find(groups, rename.name))
        update = {"name": rename.to, "named_from": rename.from_chapter}
        people[place] = people[place].model_copy(update=update)
    joined = zip(assign_ids(people, previous), groups, strict=True)
    return sorted(joined, key=lambda pair: -pair[0].lines)


def _likeness(one: Character, other: Character) -> int:
    """A full name is enough. A part of one will do for two who matter, or who share a title."""
    if lex.clash(one.gender, other.gender):
        return 0
    if one.is_narrator and other.is_narrator and NAMELESS in (one.name, other.name):
        return 1
    if one.name.islower() or other.name.islower():
        return int(one.name == other.name and min(one.lines, other.lines) >= REAL_PART)
    ours, theirs = ({fold(a.text) for a in each.aliases if not a.text.islower()} for each in (one, other))
    our_full, their_full = ({w for name in names if len(w := _words(name)) > 1} for names in (ours, theirs))
    if our_full & their_full:
        return 3
    shared = ours & theirs
    if any(RUNS_ON.match(name) and len(name) > 2 for name in shared):  # a full name that has no space
        return 3
    both_matter = min(one.lines, other.lines) >= A_PART
    is_titled = any(name.split()[0] in lex.TITLES - {"mr"} and _words(name) for name in shared)
    return 2 * bool(shared and not (our_full and their_full) and (both_matter or is_titled))


def _words(name: str) -> tuple[str, ...]:
    return tuple(word for word in name.split() if word not in lex.TITLES)


def _named(groups: list[list[Member]]) -> list[Character]:
    people, taken = [], set()
    for group in groups:
        members = [each for _, each in group]
        lead = max(members, key=lambda each: (each.name != NAMELESS, each.lines))
        first = min(each.first_chapter for each in members)
        aliases = sorted((a for each in members for a in each.aliases), key=lambda a: -a.first_chapter)
        name = lead.name
        while name.casefold() in taken:
            name += f" (book {group[0][0] + 1})"
        taken.add(name.casefold())
        fields = {
            "name": name,
            "character_id": slug(name),
            "aliases": list({alias.text: alias for alias in aliases}.values())[::-1],
            "first_chapter": first,
            "lines": sum(each.lines for each in members),
            "is_narrator": any(each.is_narrator for each in members),
            "narrates": sorted({chapter for each in members for chapter in each.narrates}),
            "former_ids": [],
        }
        people.append(lead.model_copy(update=fields))
    return people


def _find(groups: list[list[Member]], name: str) -> list[Member]:
    people = _named(groups)
    try:
        return groups[people.index(find_character(name, people, exact_first=True))]
    except AvatarError as error:
        raise AvatarError(f"In the series' corrections: {error}") from error
