"""Gives each turn a speaker, addressees and a confidence."""

import math
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, replace

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.candidates import Table
from avatar.extractors.dialogue.epithets import Heirs, adopt_descriptions
from avatar.extractors.dialogue.features import describe_turns
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.pronouns import INDEFINITE
from avatar.extractors.dialogue.ranker import Posterior, Ranker
from avatar.extractors.dialogue.references import NOBODY
from avatar.extractors.dialogue.silent_narrator import discount_silent_narrator
from avatar.extractors.dialogue.speaker_vocabulary import SpeakerVocabulary
from avatar.extractors.dialogue.turns import SpeechTurn

LEAST_CHANCE = 0.15  # below this, no speaker is named
SOFTENING = 0.6  # of the log odds: the networks are too sure of novels they were not fitted on
MOST_KEPT = 2  # weighings of one book: the last, and the one that an undo goes back to
TAG_KINDS = {"name": "named", "narrator": "named", "pronoun": "pronoun", "description": "described"}

LONG_SPEECH = 500  # tokens of speech
WHOLE_CHAPTER = 0.85  # of a chapter
LOOK_BACK = 4  # turns
TALE_CONFIDENCE = 0.85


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
    _follow_tales(story, attributions)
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
        found = table, ranker.predict(table, SpeakerVocabulary(story, table))
    story.weighed[cast] = table, belief = found
    for old in list(story.weighed)[:-MOST_KEPT]:
        del story.weighed[old]
    return table, belief._replace(speaks=belief.speaks.copy())


def _decide(story: ParsedBook, table: Table, belief: Posterior, heirs: Heirs, at: int) -> Attribution:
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
    title, words = turn.sure_tag.subject.name if turn.sure_tag else ("", ())
    return bool(words) and title in INDEFINITE and words[-1] in lex.VAGUE_NOUNS


def _method(turn: SpeechTurn) -> str:
    return f"{TAG_KINDS[turn.sure_tag.subject.kind]} tag" if turn.sure_tag else "context"


def _follow_tales(story: ParsedBook, attributions: list[Attribution]) -> None:
    """A long speech with no tag goes on from the one before. One that fills a chapter is its narration."""
    tokens = story.tokens
    sizes: dict[int, int] = defaultdict(int)
    for paragraph, span in zip(tokens.paragraphs, tokens.paragraph_ranges, strict=True):
        sizes[paragraph.chapter] += len(span)
    told: dict[tuple[int, Person], int] = defaultdict(int)
    run = 0  # tokens of the speech so far
    for at, turn in enumerate(story.turns):
        goes_on = at > 0 and run >= 3 * LONG_SPEECH and _length(story, at) >= LONG_SPEECH / 3
        run = _length(story, at) + run * goes_on
        if declarer := _declarer(story, at):
            attributions[at] = Attribution(declarer, [], TALE_CONFIDENCE, attributions[at].method)
            run += 3 * LONG_SPEECH
        elif not goes_on and (_length(story, at) < LONG_SPEECH or len(turn.quotes) < 3):
            continue
        chapter = tokens.chapter(turn.first)
        opens = at > 0 and turn.first == tokens.paragraph_ranges[tokens.paragraph[turn.first]].start
        is_open = opens and not (turn.tag or declarer)
        if is_open and (before := _teller(story, attributions, at, sizes[chapter], goes_on)):
            confidence = max(before.confidence, TALE_CONFIDENCE)
            attributions[at] = replace(before, confidence=confidence, method="context")
        if speaker := attributions[at].speaker:
            told[chapter, speaker] += _length(story, at)
    whole = (key for key, size in told.items() if size >= WHOLE_CHAPTER * sizes[key[0]])
    tellers = {chapter: teller for chapter, teller in whole if chapter not in story.corrected_chapters}
    story.narrators = [
        tellers.get(paragraph.chapter, narrator)
        for paragraph, narrator in zip(tokens.paragraphs, story.narrators, strict=True)
    ]


def _length(story: ParsedBook, at: int) -> int:
    return story.turns[at].stop - story.turns[at].first


def _declarer(story: ParsedBook, at: int) -> Person | None:
    """The Ada Hale of a paper that opens "I, Ada Hale, ..."."""
    first, lower = story.turns[at].first, story.tokens.lower
    start = bisect_left(story.references, first, key=lambda each: each.first)
    for each in story.references[start : start + 2]:
        is_declared = lower[each.first - 2 : each.first] == ["i", ","] and lower[each.stop] == ","
        if each.kind == "name" and each.first - first <= 3 and is_declared and each.person != NOBODY:
            return story.people[each.person]
    return None


def _teller(
    story: ParsedBook, attributions: list[Attribution], at: int, size: int, goes_on: bool
) -> Attribution | None:
    tokens, turn, last = story.tokens, story.turns[at], story.turns[at - 1]
    if (goes_on or _length(story, at - 1) >= LONG_SPEECH) and turn.first - last.stop < 40:
        return attributions[at - 1]
    if tokens.chapter(last.first) == tokens.chapter(turn.first) or _length(story, at) < size / 2:
        return None
    # A narrator needs no quotation marks, so the tale is from the other one who last spoke.
    narrator = story.narrator_at(last.first)
    before = reversed(attributions[max(0, at - LOOK_BACK) : at])
    return next((each for each in before if narrator and each.speaker and each.speaker is not narrator), None)
