"""The Big Five, from a model's odds on opposed adjectives, and from signs that code counts."""

import numpy as np

from avatar.extractors.annotated_book import Sentence
from avatar.extractors.judge import Judge
from avatar.extractors.profile.impression import Impression
from avatar.extractors.profile.scales import SCALES, Scale
from avatar.extractors.profile.signs import measured_leanings
from avatar.extractors.profile.subject import Subject
from avatar.extractors.questions import question_template
from avatar.schemas.model import Question
from avatar.schemas.profile import Trait, TraitName
from avatar.text.prose import any_of

CANDIDATES = 3


TRAIT_QUESTIONS = [question for scale in SCALES.values() for question in scale.questions]


def rate_traits(subject: Subject, judge: Judge, impression: Impression) -> dict[TraitName, Trait]:
    """The evidence for each is the two passages that the model finds most like the pole that it leans to."""
    scores, shortlists, questions = score_traits(subject, impression), {}, list[Question]()
    for name, score in scores.items():
        pole = SCALES[name].high if score >= 0.5 else SCALES[name].low
        found = subject.most_like(pole.like, any_of(pole.words), CANDIDATES)
        shortlists[name] = found or impression.packs[0][:CANDIDATES]
        questions += (_question(subject, SCALES[name], passage) for passage in shortlists[name])
    odds, traits = iter(judge.odds(questions)), {}
    for name, passages in shortlists.items():
        shares = {each.start: next(odds)[scores[name] < 0.5] for each in passages}
        best = sorted(passages, key=lambda each: -shares[each.start])[:2]
        traits[name] = Trait(score=scores[name], evidence=[each.evidence for each in best])
    return traits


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


def _question(subject: Subject, scale: Scale, passage: Sentence) -> Question:
    shown = subject.annotated.show(passage)
    asked = question_template(__file__, "trait_check", name=subject.name([passage]), passage=shown)
    return Question(asked.question, scale.adjectives[0], asked.opening)
