"""The Big Five, from a model's odds on opposed adjectives, and from signs that code counts."""

from collections.abc import Sequence

import numpy as np

from avatar.extractors.annotated_book import Sentence
from avatar.extractors.claims import ClaimWriter
from avatar.extractors.profile.impression import Impression
from avatar.extractors.profile.scales import SCALES, Scale
from avatar.extractors.profile.signs import measured_leanings
from avatar.extractors.profile.subject import Subject
from avatar.extractors.questions import question_template
from avatar.schemas.model import Question
from avatar.schemas.profile import Trait, TraitName
from avatar.schemas.story import Evidence
from avatar.text.prose import any_of

CANDIDATES = 4


TRAIT_QUESTIONS = [question for scale in SCALES.values() for question in scale.questions]


def rate_traits(subject: Subject, writer: ClaimWriter, impression: Impression) -> dict[TraitName, Trait]:
    return {
        name: Trait(
            score=score, evidence=_evidence(subject, writer, SCALES[name], score >= 0.5, impression.packs[0])
        )
        for name, score in score_traits(subject, impression).items()
    }


def score_traits(subject: Subject, impression: Impression) -> dict[TraitName, float]:
    if not impression.packs:
        return {}
    measured, scores = measured_leanings(subject), {}
    for name, scale in SCALES.items():
        if impression.has_odds:
            high, low = np.mean([impression.leanings(each) for each in scale.questions], axis=0)
            score = 1 / (1 + np.exp(-scale.slope * (high - low - scale.usual + measured[name])))
        else:
            score = np.mean([impression.shares(each)[:, 0] for each in scale.questions])
        scores[name] = round(float(score), 2)
    return scores


def _evidence(
    subject: Subject, writer: ClaimWriter, scale: Scale, is_high: bool, rated: Sequence[Sentence]
) -> list[Evidence]:
    """The two passages that the model finds most like the pole that the score leans to."""
    pole = scale.high if is_high else scale.low
    passages = subject.most_like(pole.like, any_of(pole.words), CANDIDATES) or list(rated[:CANDIDATES])
    questions = []
    for passage in passages:
        asked = question_template(
            __file__, "trait_check", name=subject.name([passage]), passage=subject.annotated.show(passage)
        )
        questions.append(Question(asked.question, scale.adjectives[0], asked.opening))
    shares = [odds[0 if is_high else 1] for odds in writer.model.choose("", questions)]
    return [passages[index].evidence for index in np.argsort(-np.array(shares), kind="stable")[:2]]
