"""Hands a description to the named person who turned out to speak its lines: "the doctor", "the beadle"."""

from collections import Counter, defaultdict

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.candidates import Table
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.ranker import Posterior

LEAST_LINES = 3
LEAST_SHARE = 0.6


def adopt_descriptions(story: ParsedBook, table: Table, belief: Posterior) -> None:
    """Only in the chapters that name the person, since another chapter may have another doctor."""
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for at, turn in enumerate(story.turns):
        subject = turn.tag.subject if turn.tag else None
        if (
            subject
            and subject.options
            and subject.name.title == "the"
            and _is_telling(subject.name.words[-1])
        ):
            votes[subject.person][int(table.people[at, belief.speaks[at].argmax()])] += 1
    for number, speakers in votes.items():
        heir, count = speakers.most_common(1)[0]
        agreed = count >= LEAST_LINES and count >= LEAST_SHARE * speakers.total()
        if (
            agreed
            and story.people[heir].named
            and not story.people[number].named
            and not story.people[number].kept
        ):
            chapters = _hand_over(story, story.people[number], story.people[heir])
            _pool_chances(story, table, belief, (number, heir), chapters)


def _is_telling(noun: str) -> bool:
    return noun not in lex.GENERAL_NOUNS and noun not in lex.KIN_NOUNS


def _hand_over(story: ParsedBook, described: Person, heir: Person) -> set[int]:
    chapter = story.tokens.chapter
    chapters = {chapter(mention.first) for mention in heir.mentions if mention.kind == "name"}
    moved = {m for m in described.mentions if m.name.title == "the" and chapter(m.first) in chapters}
    heir.mentions += [mention for mention in described.mentions if mention in moved]
    described.mentions = [mention for mention in described.mentions if mention not in moved]
    return chapters


def _pool_chances(
    story: ParsedBook, table: Table, belief: Posterior, pair: tuple[int, int], chapters: set[int]
) -> None:
    described, heir = pair
    for at in (table.people == described).any(1).nonzero()[0]:
        slots = table.slots[at]
        gone = not story.people[described].mentions
        if heir in slots and (gone or story.tokens.chapter(story.turns[at].first) in chapters):
            for chances in belief:
                chances[at, slots[heir]] = min(1, chances[at, slots[heir]] + chances[at, slots[described]])
                chances[at, slots[described]] = 0
