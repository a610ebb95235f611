"""Joins people whom their names alone cannot settle: Miss Hale and Ada Hale, Ada and Mrs. Wren, the Major.

The names give a prior. Then one person answers when the other name is called, and two people
share sentences, answer each other and talk about each other.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.clustering import MOST_RIVALS, is_wife, title_class
from avatar.extractors.dialogue.people import Person, noise, signs_of_one, signs_of_two

LEADS = 40  # the most mentioned people, who are compared even when their names share nothing
STATIONS = lex.RANKS | lex.NOBLE | {"mr"}
MARRIED = frozenset(["mrs", "lady"])


# Log odds that two bundles are one person, from their names alone.
SAME_TITLE = 2  # Mr. Hale, Mr. John Hale
SAME_SURNAME = 1.4  # Miss Hale, Ada Hale
LIKELY = 0.5  # a pet name, a married name, a title given by mistake
TWO_HALVES = -1.7  # Ada, Mrs. Wren
EPITHET = -2.5  # the Major, John Hale
UNLIKELY = -3  # Miss Hale, Mrs. Hale
TWO_NAMES = -6  # Ada, Clara
NEVER = -math.inf


def find_links(people: list[Person], collection: bool = False) -> Iterator[tuple[Person, Person]]:
    """Pairs of (kept, absorbed), the surest first. The caller merges each before taking the next."""
    pairs = _pairs(people)
    if collection:  # a shared surname means nothing from one story to another
        pairs = [(one, other) for one, other in pairs if one.pages & other.pages]
    wives = {
        name.words[0]
        for one in people
        for name, count in one.forms.items()
        if name.title in lex.MARRIED and len(name.words) == 1 and count >= 10
    }
    odds = {pair: _odds(*pair, wives) for pair in pairs}
    heirs: dict[Person, Person] = {}
    for pair in sorted((pair for pair in pairs if odds[pair] > 0), key=lambda pair: -odds[pair]):
        one, other = pair
        while one in heirs or other in heirs:
            one, other = heirs.get(one, one), heirs.get(other, other)
        if one is not other and _odds(one, other, wives) > 0:
            kept, absorbed = sorted((one, other), key=lambda person: -len(person.mentions))
            heirs[absorbed] = kept
            yield kept, absorbed


def _pairs(people: list[Person]) -> list[tuple[Person, Person]]:
    named = sorted((p for p in people if p.named and p.forms), key=lambda person: -len(person.mentions))
    families: dict[str, list[Person]] = defaultdict(list)
    for person in named:
        for surname in sorted(person.surnames):
            families[surname].append(person)
    pairs = [pair for family in families.values() for pair in combinations(family[:MOST_RIVALS], 2)]
    pairs += [(one, other) for one, other in combinations(named[:LEADS], 2) if one.pages & other.pages]
    return list(dict.fromkeys(pairs))


def _odds(one: Person, other: Person, wives: set[str]) -> float:
    prior = _prior(one, other)
    if prior == NEVER:
        return NEVER
    related = bool(one.surnames & other.surnames) or one.is_epithet or other.is_epithet
    if one.surnames & other.surnames & wives and _may_be_father(one, other):
        prior, related = min(prior, LIKELY), False
    if _goes_with(one, other) or _goes_with(other, one):
        prior = max(prior, LIKELY)
    against = max(0, signs_of_two(one, other) - noise(one, other) * (1 if related else 0.3))
    return prior + signs_of_one(one, other) - against


def _goes_with(wife: Person, woman: Person) -> bool:
    """Ada is Mrs. Wren if the names keep to the same pages, and yet never meet."""
    is_married = "mrs" in _titles(wife) and all(len(n.words) < 2 or is_wife(n) for n in wife.forms)
    fits = woman.givens and woman.likely_gender() == "female" and woman.surnames <= wife.surnames
    if not (is_married and fits) or _titles(woman) & {"miss", *MARRIED}:
        return False
    shared, pages = len(wife.pages & woman.pages), wife.pages | woman.pages
    by_chance = len(wife.pages) * len(woman.pages) / (max(pages) + 1)
    allowed = 0.17 * shared + len(woman.surnames)
    return shared >= max(3, 3 * by_chance) and signs_of_two(wife, woman) <= allowed


def _may_be_father(one: Person, other: Person) -> bool:
    """Where there is a Mrs. Hale, the Mr. Hale of the narration may be her husband rather than her son."""
    men = (each for each in (one, other) if each.likely_gender() == "male")
    return any(not man.givens and len(man.scenes) >= 3 for man in men)


def _prior(one: Person, other: Person) -> float:
    both_given, both_surnamed = bool(one.givens and other.givens), bool(one.surnames and other.surnames)
    if lex.clash(one.likely_gender(), other.likely_gender()):
        return NEVER
    if both_given and not _akin(one.givens, other.givens):
        return NEVER if both_surnamed else TWO_NAMES
    if one.surnames & other.surnames:
        return _family_prior(other, one) if other.givens else _family_prior(one, other)
    if one.is_epithet and other.is_epithet:
        return EPITHET - 1.5
    if one.is_epithet or other.is_epithet:
        shared = len(one.pages & other.pages) if _titles(one) & _titles(other) - lex.DETERMINERS else 0
        return EPITHET + 1.5 * bool(shared) + min(0.3 * shared, 2)
    if both_surnamed:
        married = _marries(one, other) or _marries(other, one)
        return LIKELY if married or _pet_name(one.surnames, other.surnames) else NEVER
    if _pet_name(one.givens | one.surnames, other.givens | other.surnames):
        return LIKELY
    if not one.surnames and not other.surnames:
        return TWO_NAMES
    return TWO_HALVES if both_given else _halves_prior(one, other) - 2 * _titles_clash(one, other)


def _halves_prior(one: Person, other: Person) -> float:
    """One has only a given name, and the other only a surname."""
    if all(person.plain * 3 > len(person.mentions) for person in (one, other)):
        return TWO_NAMES + 1  # the narration seldom calls one person by two bare names
    shared = len(one.scenes & other.scenes)
    if shared >= 12 and one.likely_gender() == "male" and signs_of_two(one, other) <= 0.12 * shared:
        return SAME_TITLE + 1  # two men who act so often on one page would have met in a sentence
    return TWO_HALVES


def _marries(maiden: Person, wife: Person) -> bool:
    """One given name, and a second surname that takes over later in the book."""
    if not maiden.givens & wife.givens or "miss" in _titles(wife):
        return False
    before, after = ([m.first for m in one.mentions if len(m.name.words) > 1] for one in (maiden, wife))
    if not before or len(after) < 5 or "male" in (maiden.likely_gender(), wife.likely_gender()):
        return False
    wedding = min(after)
    return sum(first > wedding for first in before) * 4 <= len(before)


def _family_prior(fuller: Person, short: Person) -> float:
    """`short` goes by title and surname."""
    theirs, ours = _titles(fuller), _titles(short)
    fewer, more = sorted((len(fuller.mentions), len(short.mentions)))
    nearness = 0.02 * len(fuller.pages & short.pages) + 0.001 * min(len(fuller.mentions), 100)
    if short.elder >= 2 and not fuller.elder:
        return UNLIKELY  # "old Mr. Hale" has a son
    if ours & theirs:
        return -0.3 if _is_set_apart(fuller, short) else SAME_TITLE + nearness
    if fuller.givens and any(map(is_wife, fuller.forms)):
        return NEVER
    if _titles_clash(fuller, short):
        return UNLIKELY
    if ours & MARRIED:  # the more a woman is named without "Mrs.", the likelier she is a daughter
        return 0.3 if fewer + more < 8 else -0.5 - 0.003 * len(fuller.mentions)
    if ours & STATIONS and theirs & STATIONS:
        return LIKELY if fewer * 8 <= more else -1
    is_passing = not fuller.narrated and short.spoke and len(short.mentions) >= 4 * len(fuller.mentions)
    return LIKELY if is_passing else SAME_SURNAME + nearness


def _is_set_apart(fuller: Person, short: Person) -> bool:
    """A book that keeps writing "Mr. John Hale" does so to tell him from Mr. Hale."""
    in_full = sum(count for name, count in fuller.forms.items() if name.title and len(name.words) > 1)
    is_usual = in_full >= 15 and in_full * 2 > len(fuller.mentions)
    return is_usual and len(fuller.pages) > 10 and len(short.mentions) >= 15


def _titles(person: Person) -> set[str]:
    return {title_class(name.title) for name in person.forms if name.title}


def _titles_clash(one: Person, other: Person) -> bool:
    ours, theirs = _titles(one), _titles(other)
    miss_and_mrs = (ours & MARRIED and "miss" in theirs) or (theirs & MARRIED and "miss" in ours)
    return bool(miss_and_mrs) and not ours & theirs


def _akin(ours: set[str], theirs: set[str]) -> bool:
    variants = {variant for given in ours for variant in (given, *lex.VARIANTS.get(given, ()))}
    return bool(variants & theirs) or _pet_name(ours, theirs)


def _pet_name(ours: set[str], theirs: set[str]) -> bool:
    """One name is the other cut short or drawn out, and is not a name in its own right."""
    pairs = (sorted((one, other), key=len) for one in ours for other in theirs)
    return any(
        3 <= len(short) < len(long)
        and (long.startswith(short.removesuffix("y").removesuffix("ie")) or long.endswith(f"-{short}"))
        and not (short in lex.GIVEN_GENDER and long in lex.GIVEN_GENDER)
        for short, long in pairs
    )
