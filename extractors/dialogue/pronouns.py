"""Guesses whom each "he" and "she" of the narration means, from who was last in view."""

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.references import NOBODY, Reference
from avatar.extractors.dialogue.story import Story
from avatar.extractors.dialogue.tokens import NARRATION

Guess = dict[int, float]  # a probability for each person

IN_VIEW = 10  # people
FADING = 0.7  # of a person's salience, left after each sentence of narration
FLOOR = 0.01
SALIENCE = {"subject": 1.0, "object": 0.45, "owner": 0.3, "address": 0.3}


def guess_people(story: Story) -> dict[Reference, Guess]:
    """For every reference of the narration, whom it may mean."""
    tokens = story.tokens
    guesses: dict[Reference, Guess] = {}
    salience: dict[int, float] = {}
    sentence = -1
    subject: Guess = {}
    for reference in story.references:
        narrated = tokens.quote[reference.first] == NARRATION
        if not narrated:
            if reference.role == "address" and reference.person != NOBODY:
                salience[reference.person] = salience.get(reference.person, 0) + SALIENCE["address"]
            continue
        if tokens.sentence[reference.first] != sentence:
            sentence, subject = tokens.sentence[reference.first], {}
            brightest = sorted(salience, key=lambda person: -salience[person])[:IN_VIEW]
            salience = {person: max(salience[person] * FADING, FLOOR) for person in brightest}
        guess = guesses[reference] = _guess(story, reference, salience, subject)
        if reference.role == "subject":
            subject = guess
        if reference.kind != "narrator":
            for person, share in guess.items():
                weight = SALIENCE[reference.role] * (1 if story.people[person].named else 0.6)
                salience[person] = salience.get(person, 0) + share * weight * (
                    0.5 if reference.kind == "pronoun" else 1
                )
    return guesses


def _guess(story: Story, reference: Reference, salience: dict[int, float], subject: Guess) -> Guess:
    if reference.person != NOBODY:
        return {reference.person: 1.0}
    if reference.kind != "pronoun":
        return {}
    following = reference.stop
    owns = story.tokens.is_word(following) and story.tokens.lower[following] not in story.tokens.stop_words
    is_object = reference.role == "object" or (reference.name.words == ("her",) and not owns)
    weights = {}
    for person in list(salience)[: 2 * IN_VIEW]:
        gender = story.people[person].gender
        if not lex.clash(gender, reference.gender):
            weight = salience[person] ** 2 * (0.3 if gender == "unknown" else 1)
            weights[person] = weight * (1.02 - subject.get(person, 0) if is_object else 1)
    total = sum(weights.values())
    return {person: weight / total for person, weight in weights.items() if weight > 0.05 * total}
