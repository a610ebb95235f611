"""Takes untagged lines back from a narrator who is only looking on.

The networks were fitted mostly on narrators who are the hero, so they give a narrator one side of
any exchange. But with two others in the talk, a narrator who joins it says "I asked".
"""

from collections import Counter

import numpy as np

from avatar.extractors.dialogue.candidates import Table
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.ranker import Posterior

COMPANY_REACH = 14  # turns either side in which others count as being in the talk
ANCHOR_REACH = 6
DOUBT = 0.02  # what is left of the narrator's odds
MOST_CHANCE = 0.78  # for whoever gets the line instead, which leaves it doubtful


def discount_silent_narrator(story: ParsedBook, table: Table, belief: Posterior) -> None:
    numbers = {person: number for number, person in enumerate(story.people)}
    likeliest = table.people[np.arange(len(story.turns)), belief.speaks.argmax(axis=1)]
    # Who is known to speak each turn, by its tag, and who to hear it, by a form of address.
    tagged = [int(one) if turn.sure_tag else None for turn, one in zip(story.turns, likeliest, strict=True)]
    called = [{call.person for call in turn.calls} for turn in story.turns]
    chapters = [story.tokens.chapter(turn.first) for turn in story.turns]
    tags = Counter(person for person in tagged if person is not None)

    for at, turn in enumerate(story.turns):
        narrator = story.narrator_at(turn.first)
        if narrator is None or tagged[at] is not None or likeliest[at] != numbers[narrator]:
            continue
        me = numbers[narrator]
        if tags[me] == max(tags.values(), default=0):  # the hero, who speaks most
            continue
        reach = range(max(0, at - COMPANY_REACH), min(at + COMPANY_REACH + 1, len(tagged)))
        near = [other for other in reach if chapters[other] == chapters[at]]
        signs = [
            tagged[other] == me if (other - at) % 2 == 0 else me in called[other]
            for other in near
            if abs(other - at) <= ANCHOR_REACH
        ]
        company = {tagged[other] for other in near} - {me, None}
        if len(company) >= 2 and not any(signs) and not _is_with_one(at, near, tagged, called, me):
            speaks = belief.speaks[at]
            speaks[table.slots[at][me]] *= DOUBT
            speaks[:] = np.minimum(speaks / max(float(speaks.sum()), 1e-6), MOST_CHANCE)


def _is_with_one(at: int, near: list[int], tagged: list[int | None], called: list[set[int]], me: int) -> bool:
    """Whether the narrator has spoken or been called since the second of the others last spoke."""
    others: set[int | None] = set()
    for earlier in reversed([other for other in near if other < at]):
        if tagged[earlier] == me or me in called[earlier]:
            return (at - earlier) % 2 == (tagged[earlier] != me)
        others |= {tagged[earlier]} - {None}
        if len(others) > 1:
            break
    return False
