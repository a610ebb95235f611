"""Names that the story itself ties to one person: nicknames, disguises and married names."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.clustering import is_wife
from avatar.extractors.dialogue.people import Person, noise, signs_of_two
from avatar.extractors.dialogue.tokens import EDGE, Tokens
from avatar.extractors.dialogue.turns import SpeechTurn

LONGEST_GAP = 40  # tokens between the two names
COURTSHIP = 40  # tokens around a word such as "wedding" in which a couple are named

_NAMED = f"(?:{'|'.join(sorted(lex.NAMING))})"
_KNOWN = r"(?:known|went|goes|passed) (?:(?:\w+ ){1,4}?)?(?:as|(?:by|under) the \w+ of)"
_OFTEN = r"(?:(?:\w+ly|better|also|always|now|then|afterwards|or|otherwise) ){0,2}"
# The words between two names of one person.
_LINKS = (
    rf"{_OFTEN}(?:{_NAMED}|{_KNOWN})(?<!calls)(?<!call)",
    rf"(?:who|and) (?:was|is|had been) {_OFTEN}(?:{_NAMED}|{_KNOWN})",
    rf"whom (?:\w+ ){{1,5}}(?:{_NAMED}|knew as)",
    r"whose (?:\w+ )?(?:nick)?name (?:was|is)",
)
_EXPLAINS = re.compile(
    rf"(?:[,(—] (?:{'|'.join(_LINKS)})|alias"
    rf"|(?:was|is) {_OFTEN}(?:none other than|no other than|{_NAMED}|{_KNOWN})"
    rf"|.*(?:{_NAMED} (?:him|her)(?:self)?|s?he (?:was|is) {_OFTEN}{_KNOWN}))(?: the)?"
)


class Reveal(NamedTuple):
    one: Person
    other: Person
    chapter: int


def explained_names(tokens: Tokens, people: list[Person], turns: list[SpeechTurn]) -> Iterator[Reveal]:
    """ "Ada Hale, whom they all called Wren", or "Call me Wren," said Ada."""
    owners = {mention: person for person in people if person.named for mention in person.mentions}
    pairs = [
        (first, second)
        for first, second in pairwise(sorted(owners, key=lambda mention: mention.first))
        if second.first - first.stop <= LONGEST_GAP
        and tokens.paragraph[first.first] == tokens.paragraph[second.first]
        and second.role != "owner"
        and _EXPLAINS.fullmatch(
            " ".join(word for word in tokens.lower[first.stop : second.first] if word != EDGE)
        )
    ]
    pairs += [
        (tag.subject, name)
        for turn in turns
        if (tag := turn.sure_tag) and tag.subject in owners
        for name in turn.own_names
        if name in owners and tokens.lower[name.first - 1] in ("is", "s", "me")
    ]
    for first, second in pairs:
        one, other = owners[first], owners[second]
        if one is not other and not lex.clash(one.gender, other.gender) and not _have_met(one, other, 4):
            yield Reveal(one, other, tokens.chapter(second.first))


def _have_met(one: Person, other: Person, allowed: float) -> bool:
    return signs_of_two(one, other) > allowed + noise(one, other)


def marriages(tokens: Tokens, people: list[Person]) -> Iterator[Reveal]:
    """A Mrs. Wren who turns up late is the woman whom the story has been marrying to Mr. Wren."""
    women = [person for person in people if person.named and person.likely_gender() == "female"]
    husbands: dict[str, list[Person]] = defaultdict(list)
    for man in (each for each in people if each.likely_gender() == "male" and len(each.mentions) >= 10):
        for surname in man.surnames:
            husbands[surname].append(man)
    couples = _couples(tokens, people)
    for wife in (each for each in women if len(each.surnames) == 1):
        first = _first(wife)
        if not all(name.title in lex.MARRIED or len(name.words) > 1 for name in wife.forms):
            continue
        men = [man for man in husbands[min(wife.surnames)] if _first(man) < first - 5000]
        chapter = tokens.chapter(first)
        courted = Counter[Person]()
        for bride in (each for each in women if men and _may_become(each, wife, first)):
            courted[bride] = sum(when <= chapter for man in men for when in couples.get((man, bride), ()))
        (bride, most), (_, second) = [*courted.most_common(2), (wife, 0), (wife, 0)][:2]
        vanishes = sum(mention.first > first for mention in bride.mentions) * 10 < len(bride.mentions)
        least = 1 if bride.givens & wife.givens else math.inf if len(wife.mentions) < 3 else 3 - vanishes
        if most >= least and most >= 1.5 * second:
            yield Reveal(bride, wife, chapter)


def _first(person: Person) -> int:
    return min(mention.first for mention in person.mentions)


def _may_become(bride: Person, wife: Person, wedding: int) -> bool:
    has_other_name = wife.givens and not any(map(is_wife, wife.forms)) and not wife.givens & bride.givens
    formal = [mention.first for mention in bride.mentions if mention.name.title]
    keeps_her_name = sum(first > wedding for first in formal) > 2 + len(formal) / 5 + 5 * len(wife.givens)
    is_earlier = len(bride.mentions) >= 10 and _first(bride) < wedding
    is_another = has_other_name or keeps_her_name or bride.surnames & wife.surnames
    return is_earlier and not (is_another or _have_met(bride, wife, 2))


def _couples(tokens: Tokens, people: list[Person]) -> dict[tuple[Person, Person], list[int]]:
    """The chapters in which a man and a woman are named around talk of marriage."""
    at = {mention.first: person for person in people if person.named for mention in person.mentions}
    couples = defaultdict(list)
    for place, word in enumerate(tokens.lower):
        if word in lex.WEDDING:
            near = {at[token] for token in range(place - COURTSHIP, place + COURTSHIP) if token in at}
            for man in (each for each in near if each.likely_gender() == "male"):
                for woman in (each for each in near if each.likely_gender() == "female"):
                    couples[man, woman].append(tokens.chapter(place))
    return couples
