"""Finds a character by what the user typed."""

import difflib
from collections.abc import Sequence

from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.text.prose import RUNS_ON, fold

CLEAR_LEAD = 3  # times the lines of any namesake


def matching(name: str, cast: Sequence[Character], *, exact_first: bool = False) -> list[Character]:
    """Those who fit best: by id, else by name, else by alias, else by some words of one."""
    wanted = fold(name)
    by_id = [each for each in cast if name in (each.character_id, *each.former_ids)]
    by_name = [each for each in cast if fold(each.name) == wanted]
    by_alias = [each for each in cast if wanted in _names(each)]
    by_words = [each for each in cast if any({*wanted.split()} <= {*known.split()} for known in _names(each))]
    if RUNS_ON.search(wanted) and len(wanted) > 1 and not by_words:  # no space parts a surname from a name
        by_words = _by_part(wanted.replace(" ", ""), cast)
    elif not by_words:  # the book may say "Huckleberry" and "Huck Finn", and never put them together
        by_words = [each for each in cast if {*wanted.split()} <= {*" ".join(_names(each)).split()}]
    if not exact_first and not any(each.lines for each in by_name) and any(each.lines for each in by_alias):
        by_name = []  # a silent namesake is less likely meant, and has an id
    return (by_id or by_name or by_alias or by_words) if wanted or by_id else []


def _by_part(part: str, cast: Sequence[Character]) -> list[Character]:
    """Those with the shortest name that holds it. A longer one may only say whose daughter they are."""
    fits = [(len(name), each) for each in cast for name in _names(each) if part in name.replace(" ", "")]
    shortest = min((size for size, _ in fits), default=0)
    return list({each.name: each for size, each in fits if size == shortest}.values())


def find_character(name: str, cast: Sequence[Character], *, exact_first: bool = False) -> Character:
    """`exact_first` is for corrections, whose names are copied from the cast."""
    found = sorted(matching(name, cast, exact_first=exact_first), key=lambda each: -each.lines)
    if not found:
        raise unknown_character(name, cast)
    # A book uses a bare name for its lead, whatever walk-on part shares it.
    is_alias = fold(name) in _names(found[0])
    if len(found) == 1 or (is_alias and found[0].lines > CLEAR_LEAD * found[1].lines):
        return found[0]
    choices = ", ".join(each.name for each in found[:8])
    raise AvatarError(f"{name!r} could be any of: {choices}. Give one of these names.")


def unknown_character(name: str, cast: Sequence[Character], otherwise: str = "") -> AvatarError:
    """Suggests near names; with none, says `otherwise` or lists the leads."""
    ranked = sorted(cast, key=lambda each: -each.lines)
    owners = {known: each.name for each in reversed(ranked) for known in _names(each)}
    owners = {word: owner for known, owner in owners.items() for word in known.split()} | owners
    near = [owners[known] for known in difflib.get_close_matches(fold(name), owners, n=6, cutoff=0.7)]
    if near:
        return AvatarError(
            f"No character is called {name!r}. Did you mean {' or '.join(list(dict.fromkeys(near))[:3])}?"
        )
    leads = ", ".join(each.name for each in ranked[:6]) or "nobody, as no dialogue was found"
    return AvatarError(f"No character is called {name!r}. {otherwise or f'Those who speak most: {leads}.'}")


def _names(character: Character) -> set[str]:
    return {fold(character.name), *(fold(alias.text) for alias in character.aliases)}
