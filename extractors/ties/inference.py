"""Adds up votes into ties, and works out those that follow: a sister's father is one's own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from avatar.extractors.ties.kinds import KINDS, Vote
from avatar.schemas.dialogue import Character
from avatar.schemas.story import Evidence

LEAST_WEIGHT = 2.0
SURE = 6.0  # a tie this strong is not given up for one that is inferred
FADING = 0.7  # of a tie for each step of inference
MAY_WED = ("cousin", "guardian", "ward")  # a marriage is told once, and outweighs years of these
# If a is b's first and b is c's second, then a is c's third.
RULES = [
    ("sibling", "sibling", "sibling"),
    ("parent", "sibling", "parent"),
    ("child", "parent", "sibling"),
    ("spouse", "parent", "parent"),
    ("sibling", "parent", "aunt"),
    ("spouse", "aunt", "aunt"),
    ("aunt", "sibling", "aunt"),
    ("parent", "parent", "grandparent"),
    ("child", "aunt", "cousin"),
    ("spouse", "sibling", "sibling_in_law"),
    ("parent", "spouse", "parent_in_law"),
]


@dataclass(frozen=True)
class Tie:
    kind: str
    weight: float
    evidence: tuple[Evidence, ...]


Ties = dict[tuple[str, str, str], Tie]  # by who, whom and group; each is there both ways round


def settle(votes: Sequence[Vote], cast: Mapping[str, Character]) -> Ties:
    """The weightiest ties that can all be true, and what follows from them."""
    waiting = _added_up(votes)
    wed = [{who, whom} for who, kind, whom in waiting if kind == "spouse"]
    waiting = _added_up([*votes, *_shared(votes, wed)]) | waiting
    waiting = {k: tie for k, tie in waiting.items() if tie.kind not in MAY_WED or {k[0], k[2]} not in wed}
    ties: Ties = {}
    while waiting:
        who, kind, whom = key = max(waiting, key=lambda each: waiting[each].weight)
        tie, group = waiting.pop(key), KINDS[kind].group
        if (who, whom, group) in ties or not _is_possible(ties, cast, who, kind, whom):
            continue
        ties[who, whom, group] = tie
        ties[whom, who, group] = Tie(KINDS[kind].converse, tie.weight, tie.evidence)
        for follows, inferred in [*_following(ties, who, whom), *_following(ties, whom, who)]:
            if follows not in waiting or waiting[follows].weight < inferred.weight:
                waiting[follows] = inferred
    return ties


def _added_up(votes: Sequence[Vote]) -> dict[tuple[str, str, str], Tie]:
    grounds: dict[tuple[str, str, str], list[Vote]] = defaultdict(list)
    for vote in votes:
        key = min((vote.who, vote.kind, vote.whom), (vote.whom, KINDS[vote.kind].converse, vote.who))
        grounds[key].append(vote)
    return {
        key: Tie(key[1], weight, (max(found, key=lambda vote: vote.weight).evidence,))
        for key, found in grounds.items()
        if (weight := sum(vote.weight for vote in found)) >= LEAST_WEIGHT
    }


def _shared(votes: Sequence[Vote], wed: Sequence[set[str]]) -> Iterator[Vote]:
    """A hint of a husband's child and a hint of his wife's add up."""
    for vote in (each for each in votes if each.kind in ("parent", "child") and each.weight < LEAST_WEIGHT):
        parent, child = (vote.who, vote.whom) if vote.kind == "parent" else (vote.whom, vote.who)
        for spouse in (key for couple in wed if parent in couple for key in couple - {parent, child}):
            yield replace(vote, who=spouse, kind="parent", whom=child)


def _is_possible(ties: Ties, cast: Mapping[str, Character], who: str, kind: str, whom: str) -> bool:
    """Nobody has two mothers, two fathers or two spouses at once."""
    if kind == "child":
        who, kind, whom = whom, "parent", who
    held = [(one, other) for (one, other, _), tie in ties.items() if tie.kind == kind]
    if kind == "parent":
        return not any(other == whom and cast[one].gender == cast[who].gender for one, other in held)
    return kind != "spouse" or not any(one in (who, whom) for one, _ in held)


def _following(ties: Ties, a: str, b: str) -> Iterator[tuple[tuple[str, str, str], Tie]]:
    """What the new tie of a to b gives, as the first or the second step of a rule."""
    if not (new := ties.get((a, b, "family"))):
        return
    for (one, other, _), tie in ties.items():
        steps = [(a, new, tie, other)] * (one == b) + [(one, tie, new, b)] * (other == a)
        for who, first, second, whom in steps:
            weight = FADING * min(first.weight, second.weight, SURE)
            for kind in (rule[2] for rule in RULES if rule[:2] == (first.kind, second.kind)):
                if who != whom and weight >= LEAST_WEIGHT * FADING**2 * 0.99:
                    yield (who, kind, whom), Tie(kind, weight, (*first.evidence, *second.evidence)[:3])
