"""Signs of temperament that code can count in the whole book, where a small model reads only a sample."""

from statistics import mean

import numpy as np

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.feelings import emotions_in, judgements_in
from avatar.extractors.profile.scales import SCALES
from avatar.extractors.profile.subject import Subject
from avatar.schemas.dialogue import Character
from avatar.schemas.profile import TRAITS, TraitName
from avatar.text.prose import any_of, words

PEERS = 12
LEAST_PEERS = 4
LEAST_LINES = 15
LONG_WORD = 8
PRIOR = 8  # signs; one who is seldom described is taken to be like the rest


def reputation(annotated: AnnotatedBook, me: str) -> list[Sentence]:
    """What is said of a character: neither by them, nor to their face."""
    return [
        each for each in annotated.sentences if me in each.named and me not in (each.owner, *each.listeners)
    ]


def measured_leanings(subject: Subject) -> dict[TraitName, float]:
    """In standard deviations among the book's chief speakers, since each author has habits too."""
    cast = subject.annotated.dialogue.characters[:PEERS]
    peers = [each for each in cast if each.lines >= LEAST_LINES and each.character_id != subject.id]
    if len(peers) < LEAST_PEERS or not subject.said:
        return dict.fromkeys(TRAITS, 0.0)
    people = [subject.character, *peers]
    poles = np.array([_poles(subject.annotated, each) for each in people]) + 0.1
    poles += PRIOR * poles.sum(axis=0) / poles.sum(axis=(0, 2))[:, None]
    counted = np.hstack(
        [[_signs(subject.annotated, each) for each in people], np.log(poles[..., 0] / poles[..., 1])]
    )
    own = (counted[0] - counted.mean(axis=0)) / (counted.std(axis=0) + 1e-9)
    exclaims, long_words, praised, troubled, *described = own.clip(-2, 2).tolist()
    manner = {
        "openness": 0,
        "conscientiousness": (long_words - exclaims) / 2,
        "extraversion": exclaims,
        "agreeableness": praised,
        "neuroticism": (exclaims + troubled - praised) / 2,
    }
    return {name: manner[name] + lean for name, lean in zip(TRAITS, described, strict=True)}


def _about(annotated: AnnotatedBook, character: Character) -> str:
    return " ".join(
        each.text for each in reputation(annotated, character.character_id) if len({*each.named}) == 1
    )


def _poles(annotated: AnnotatedBook, character: Character) -> list[list[int]]:
    told = " ".join([_about(annotated, character), *(each.text for each in annotated.told_of(character))])
    return [
        [len(any_of(signs).findall(told)) for signs in (each.high_signs, each.low_signs)]
        for each in SCALES.values()
    ]


def _signs(annotated: AnnotatedBook, character: Character) -> tuple[float, ...]:
    said, about = [each.text for each in annotated.said_by(character)] or [""], _about(annotated, character)
    (good, bad), felt = judgements_in(about), emotions_in(about)
    return (
        mean("!" in text for text in said),
        mean([len(word) >= LONG_WORD for word in words(" ".join(said))] or [0]),
        (good - bad) / (good + bad + 4),
        (felt["fear"] + felt["sadness"]) / (len(about.split()) + 200),
    )
