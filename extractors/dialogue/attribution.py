"""Gives each turn a speaker, addressees and a confidence."""

import math
from collections import defaultdict
from dataclasses import dataclass

from avatar.extractors.dialogue.candidates import Table
from avatar.extractors.dialogue.epithets import adopt_descriptions
from avatar.extractors.dialogue.features import describe_turns
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.pronouns import INDEFINITE
from avatar.extractors.dialogue.ranker import Posterior, Ranker
from avatar.extractors.dialogue.references import NOBODY
from avatar.extractors.dialogue.silent_narrator import discount_silent_narrator
from avatar.extractors.dialogue.speaker_vocabulary import SpeakerVocabulary
from avatar.extractors.dialogue.tales import follow_tales
from avatar.extractors.dialogue.turns import SpeechTurn
from avatar.text.descriptions import VAGUE_NOUNS

LEAST_CHANCE = 0.15  # below this, no speaker is named
SOFTENING = 0.6  # of the log odds: the networks are too sure of novels they were not fitted on
MOST_KEPT = 2  # weighings of one book: the last, and the one that an undo goes back to
METHODS = {
    "name": "named tag",
    "narrator": "named tag",
    "pronoun": "pronoun tag",
    "description": "described tag",
}


@dataclass(frozen=True)
class Attribution:
    speaker: Person | None
    addressees: list[Person]
    confidence: float
    method: str


def attribute(story: ParsedBook, ranker: Ranker) -> list[Attribution]:
    if not story.turns:
        return []
    table, belief = _weighed(story, ranker)
    discount_silent_narrator(story, table, belief)
    heirs = adopt_descriptions(story, table, belief)
    attributions = [_decide(story, table, belief, heirs, at) for at in range(len(story.turns))]
    follow_tales(story, attributions)
    return attributions


def _weighed(story: ParsedBook, ranker: Ranker) -> tuple[Table, Posterior]:
    """The slow part. It knows people only by number, so a rename or a corrected line leaves it as it was."""
    numbers = {person: number for number, person in enumerate(story.people)}
    cast = (
        tuple((each.gender, each.named, len(each.mentions)) for each in story.people),
        tuple((each.person, tuple(each.options)) for each in story.references),
        tuple(numbers.get(each) if each else None for each in story.narrators),
    )
    if (found := story.weighed.pop(cast, None)) is None:
        table = describe_turns(story)
        found = table, ranker.believe(table, SpeakerVocabulary(story, table))
    story.weighed[cast] = table, belief = found
    for old in list(story.weighed)[:-MOST_KEPT]:
        del story.weighed[old]
    return table, belief._replace(speaks=belief.speaks.copy())


def _decide(
    story: ParsedBook, table: Table, belief: Posterior, heirs: dict[tuple[Person, int], Person], at: int
) -> Attribution:
    turn = story.turns[at]
    speaks: dict[Person, float] = defaultdict(float)
    hears: dict[Person, float] = defaultdict(float)
    tagged = turn.tag.subject.person if _method(turn) == "described tag" and turn.tag else NOBODY
    if tagged != NOBODY and story.people[tagged].kept and tagged in table.slots[at]:
        speaks[story.people[tagged]] = 1  # the description is their name
    for number, slot in table.slots[at].items():
        person = story.people[number]
        person = heirs.get((person, story.tokens.chapter(turn.first)), person)
        if person.mentions or person.label:
            speaks[person] += float(belief.speaks[at, slot])
            hears[person] += float(belief.hears[at, slot])
    best = max(speaks, key=speaks.__getitem__, default=None)
    if best is None or speaks[best] < LEAST_CHANCE or _is_anonymous(turn):
        return Attribution(None, [], 0.0, "unknown")
    likeliest = sorted((person for person in hears if person is not best), key=lambda person: -hears[person])
    addressees = [p for rank, p in enumerate(likeliest) if hears[p] > (0.5 if rank else 0.2)]
    return Attribution(best, addressees, _calibrated(min(speaks[best], 1)), _method(turn))


def _calibrated(chance: float) -> float:
    right, wrong = math.pow(chance, SOFTENING), math.pow(max(1 - chance, 0), SOFTENING)
    return min(chance, right / (right + wrong), 1)


def _is_anonymous(turn: SpeechTurn) -> bool:
    """The book itself holds back whose "a voice" is."""
    name = turn.tag.subject.name if turn.tag and turn.tag.place != "loose" else None
    return (
        name is not None and bool(name.words) and name.title in INDEFINITE and name.words[-1] in VAGUE_NOUNS
    )


def _method(turn: SpeechTurn) -> str:
    tag = turn.tag
    return METHODS[tag.subject.kind] if tag and tag.place != "loose" else "context"
