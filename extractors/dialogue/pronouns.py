"""Guesses whom each "he", "she" and "the doctor" of the narration means, from who was last in view."""

from collections import Counter, defaultdict
from heapq import nlargest
from itertools import islice

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.references import NOBODY, Reference
from avatar.extractors.dialogue.tokens import NARRATION

Guess = dict[int, float]  # a probability for each person
Phrase = tuple[tuple[str, ...], int]  # a description, and a chapter or WHOLE_BOOK

WHOLE_BOOK = 0
IN_VIEW = 10  # people
FADING = 0.7  # of a person's salience, left after each sentence of narration
FLOOR = 0.01
SALIENCE = {"subject": 1.0, "object": 0.45, "owner": 0.3, "address": 0.3, "self": 2.0}
INDEFINITE = frozenset(["a", "an", "another", "one"])


def guess_people(story: ParsedBook) -> dict[Reference, Guess]:
    """For every reference of the narration, whom it may mean. A second sweep knows the book's usage."""
    return _sweep(story, _usage(story, _sweep(story, {})))


def _is_anaphor(reference: Reference) -> bool:
    described = reference.kind == "description" and reference.name.title not in INDEFINITE
    return described and reference.name.words[-1] not in lex.VAGUE_NOUNS


def _usage(story: ParsedBook, guesses: dict[Reference, Guess]) -> dict[Phrase, Guess]:
    """For each description, the share of its uses that seem to mean each named person."""
    votes: dict[Phrase, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    uses: Counter[Phrase] = Counter()
    ballots = [(reference, guess) for reference, guess in guesses.items() if _is_anaphor(reference)]
    ballots += [
        (turn.tag.subject, _vote_by_conversation(story, at, turn.tag.subject))
        for at, turn in enumerate(story.turns)
        if turn.tag and _is_anaphor(turn.tag.subject)
    ]
    for reference, ballot in ballots:
        for phrase in _phrases(story, reference):
            uses[phrase] += 1
            for person, vote in ballot.items():
                votes[phrase][person] += vote * story.people[person].named
    usage = {}
    for phrase, found in votes.items():
        total = 2 + max(uses[phrase] / 2, sum(vote for vote in found.values() if vote > 0))
        likeliest = nlargest(4, found, key=found.__getitem__)
        usage[phrase] = {person: found[person] / total for person in likeliest if found[person] > 0}
    return usage


def _phrases(story: ParsedBook, reference: Reference) -> list[Phrase]:
    chapters = (WHOLE_BOOK, story.tokens.chapter(reference.first))
    return [(reference.name.words, chapter) for chapter in chapters]


def _vote_by_conversation(story: ParsedBook, at: int, subject: Reference) -> dict[int, float]:
    """Whoever answers to a name or gives it bears it; whoever speaks to or next to somebody is not them."""
    turn = story.turns[at]
    beside = story.turns[max(at - 1, 0) : at] + story.turns[at + 1 : at + 2]
    signs = [(call, 3) for other in beside for call in other.calls] + [(call, -3) for call in turn.calls]
    signs += [(other.tag.subject, -1) for other in beside if other.tag] + [(own, 9) for own in turn.own_names]
    votes: dict[int, float] = defaultdict(float)
    for reference, weight in signs:
        named = reference.kind == "name" and reference.person != NOBODY
        if named and not lex.clash(reference.gender, subject.gender):
            votes[reference.person] += weight
    return votes


def _sweep(story: ParsedBook, usage: dict[Phrase, Guess]) -> dict[Reference, Guess]:
    tokens = story.tokens
    guesses: dict[Reference, Guess] = {}
    salience: dict[int, float] = {}
    sentence = -1
    subject: Guess = {}
    for reference in story.references:
        if tokens.quote[reference.first] != NARRATION:
            if reference.role in ("address", "self") and reference.person != NOBODY:
                salience[reference.person] = salience.get(reference.person, 0) + SALIENCE[reference.role]
            continue
        if tokens.sentence[reference.first] != sentence:
            sentence, subject = tokens.sentence[reference.first], {}
            brightest = nlargest(IN_VIEW, salience, key=salience.__getitem__)
            salience = {person: max(salience[person] * FADING, FLOOR) for person in brightest}
        in_view = dict(islice(salience.items(), 2 * IN_VIEW))
        if _is_anaphor(reference):
            in_book, in_chapter = (usage.get(phrase, {}) for phrase in _phrases(story, reference))
            known = {p: max(in_book.get(p, 0), in_chapter.get(p, 0)) for p in in_book | in_chapter}
            guess = _guess_described(story, reference, in_view, subject, known)
        elif reference.kind == "pronoun":
            guess = _guess_pronoun(story, reference, in_view, subject)
        else:
            guess = {} if reference.person == NOBODY else {reference.person: 1.0}
        guesses[reference] = guess
        if reference.role == "subject":
            subject = guess
        if reference.kind != "narrator":
            weight = SALIENCE[reference.role] * (0.5 if reference.kind == "pronoun" else 1)
            for person, share in guess.items():
                salience[person] = salience.get(person, 0) + share * weight
    return guesses


def _guess_pronoun(
    story: ParsedBook, reference: Reference, salience: dict[int, float], subject: Guess
) -> Guess:
    following = reference.stop
    owns = story.tokens.is_word(following) and story.tokens.lower[following] not in story.tokens.stop_words
    is_object = reference.role == "object" or (reference.name.words == ("her",) and not owns)
    narrator = story.narrator_at(reference.first)
    weights = {}
    for number, level in salience.items():
        person = story.people[number]
        if person is not narrator and not lex.clash(person.gender, reference.gender):
            weight = level**2 * (0.3 if person.gender == "unknown" else 1) * (1 if person.named else 0.5)
            in_sentence = subject.get(number, 0)
            weights[number] = weight * (1.02 - in_sentence if is_object else 1 + in_sentence)
    return _normalised(weights)


def _guess_described(
    story: ParsedBook, reference: Reference, salience: dict[int, float], subject: Guess, usage: Guess
) -> Guess:
    head = reference.name.words[-1]
    narrator = story.narrator_at(reference.first)
    weights = {}
    for number in salience | usage:
        person = story.people[number]
        if person.named and person is not narrator and not lex.clash(person.gender, reference.gender):
            fit = (5 if person.has_title_of(head) else 1) * (0.1 + 10 * usage.get(number, 0) ** 2)
            weights[number] = (0.03 + salience.get(number, 0)) ** 0.5 * fit * (1.02 - subject.get(number, 0))
    # The rest of the chance goes to somebody who has no name.
    weights[reference.person] = 0.08 if head in lex.COMMON_NOUNS else 0.2
    weights[reference.person] += 0.5 * salience.get(reference.person, 0)
    return {person: share for person, share in _normalised(weights).items() if person != NOBODY}


def _normalised(weights: dict[int, float]) -> Guess:
    total = sum(weights.values())
    return {person: weight / total for person, weight in weights.items() if weight > 0.05 * total}
