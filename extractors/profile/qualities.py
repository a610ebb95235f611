"""Values and ways of reasoning.

Code finds the statements nearest to each label, the model checks them one by one, and the labels
with the most that pass are kept.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from avatar.extractors.annotated_book import Sentence
from avatar.extractors.judge import Judge
from avatar.extractors.profile.impression import Impression
from avatar.extractors.profile.labels import Label, labels
from avatar.extractors.profile.subject import Subject
from avatar.extractors.questions import question_template
from avatar.schemas.model import Question
from avatar.schemas.profile import Quality
from avatar.text.prose import any_of, plain
from avatar.threads import map_concurrently

CUE_BONUS = 0.12
LEAST_LIKENESS = 0.33
MOST_LIFT = 2.5
LEAST_WEIGHT = 0.35  # about two passages; one chance remark shows nothing
DISTRACTORS = 3
PASS = 0.3
LEAST_GIST = 0.15  # the likeness that must be left when the cue words are taken out
LEAST_FIT = -1.2  # standard deviations below the other labels, in the model's impression

_CARES = question_template(__file__, "cares")
VALUES_QUESTION = Question(_CARES.question, tuple(label.name for label in labels("values")), _CARES.opening)

_YOU, _MYSELF = any_of("you, your"), any_of("I, me, my, mine")
_STORYTELLING = any_of("was, were, had, he, she")


@dataclass(frozen=True)
class _Candidate:
    label: Label
    passages: list[Sentence]
    weight: float


def find_qualities(
    subject: Subject, judge: Judge, kind: str, most: int, impression: Impression | None = None
) -> list[Quality]:
    """Up to `most` labels of the list `kind`, strongest first."""
    candidates = _candidates(subject, labels(kind), 3)
    if impression and impression.has_odds:
        candidates = _fitting(candidates, impression)
    shortlist = candidates[: most + most // 2 + 1]
    checked = map_concurrently(judge.model, lambda each: _check(subject, judge, kind, each), shortlist)
    best = sorted((each for each in checked if each.passages), key=lambda each: -each.weight)[:most]
    return [_describe(subject, each) for each in best]


def _fitting(candidates: Sequence[_Candidate], impression: Impression) -> list[_Candidate]:
    """To speak of a thing is not to value it: a miser says much about merriment."""
    leanings = impression.leanings(VALUES_QUESTION)
    fits = dict(
        zip(VALUES_QUESTION.options, (leanings - leanings.mean()) / (leanings.std() + 1e-9), strict=True)
    )
    fitting = [
        replace(each, weight=each.weight * float(np.exp(fits[each.label.name] / 3)))
        for each in candidates
        if fits[each.label.name] >= LEAST_FIT
    ]
    return sorted(fitting, key=lambda candidate: -candidate.weight)


def _on_topic(subject: Subject, label: Label, passages: Sequence[Sentence]) -> list[Sentence]:
    """Those that are still like the label without its cue words, as "do me the justice to" is not."""
    vectors = subject.embed([label.like, *(label.cues.sub("", plain(each.text)) for each in passages)])
    return [each for each, gist in zip(passages, vectors[1:] @ vectors[0], strict=True) if gist >= LEAST_GIST]


def _candidates(subject: Subject, choices: Sequence[Label], each: int) -> list[_Candidate]:
    statements = subject.statements
    if not statements:
        return []
    cued = np.array([[bool(label.cues.search(one.text)) for one in statements] for label in choices])
    scores = subject.likeness([label.like for label in choices]) + CUE_BONUS * cued
    # A statement speaks for one label only, and for none if it is a question.
    scores[scores < scores.max(axis=0)] = 0
    scores[:, [one.text.endswith("?") for one in statements]] *= 0.8
    # What one holds dear is said of oneself or of the world at large, not of others or in a tale.
    scores[:, [bool(_STORYTELLING.search(one.text)) for one in statements]] *= 0.85
    scores[:, [bool(_YOU.search(one.text)) and not _MYSELF.search(one.text) for one in statements]] *= 0.85
    others = [
        each
        for each in subject.annotated.sentences
        if each.spoken and each.owner != subject.id and each.length >= 7
    ]
    least_weight = max(0.01, min(LEAST_WEIGHT, len(statements) / 500))
    candidates = []
    for label, row, cues in zip(choices, scores, cued, strict=True):
        ranked = [int(index) for index in np.argsort(-row, kind="stable") if row[index] >= LEAST_LIKENESS]
        weight = float(sum(row[index] - 0.25 for index in ranked[:8] if cues[index]))
        # Everyone speaks of money and love. What counts is doing so more than the rest.
        usual = (sum(bool(label.cues.search(each.text)) for each in others) + 1) / (len(others) + 50)
        weight *= min(float(cues.mean()) / usual, MOST_LIFT)
        avowed = sum(bool(cues[index] and _MYSELF.search(statements[index].text)) for index in ranked)
        if weight >= least_weight and (label.least == 1 or avowed >= label.least):
            chosen = [statements[index] for index in sorted(ranked, key=lambda index: not cues[index])]
            if passages := _on_topic(subject, label, chosen[:each]):
                candidates.append(_Candidate(label, passages, weight))
    return sorted(candidates, key=lambda candidate: -candidate.weight)


def _check(subject: Subject, judge: Judge, kind: str, candidate: _Candidate) -> _Candidate:
    """Keep the passages for which the model picks this label from among others."""
    names = [label.name for label in labels(kind)]
    place = names.index(candidate.label.name)
    stride = len(names) // (DISTRACTORS + 1)
    options = tuple(names[(place + step * stride) % len(names)] for step in range(DISTRACTORS + 1))
    questions = []
    for passage in candidate.passages:
        asked = question_template(
            __file__, f"{kind}_check", name=subject.name([passage]), passage=subject.annotated.show(passage)
        )
        questions.append(Question(asked.question, options, asked.opening))
    shares = [odds[0] for odds in judge.model.choose("", questions)]
    passed = [passage for passage, share in zip(candidate.passages, shares, strict=True) if share >= PASS]
    if candidate.label.least > 1:  # what is often said of others counts only when said of oneself
        passed = [each for each in passed if _MYSELF.search(each.text) and not _YOU.search(each.text)]
    passed.sort(key=lambda each: not each.stands_alone)
    judge.dropped["a passage does not show the label"] += len(shares) - len(passed)
    return _Candidate(candidate.label, passed, candidate.weight * sum(shares) * len(passed) ** 0.5)


def _describe(subject: Subject, candidate: _Candidate) -> Quality:
    """In the character's own words, since a retold belief is easily garbled."""
    claim = subject.annotated.quote(candidate.passages[0])
    evidence = [*claim.evidence, *(each.evidence for each in candidate.passages[:3])]
    return Quality(
        name=candidate.label.name,
        description=claim.description,
        from_chapter=claim.from_chapter,
        evidence=list(dict.fromkeys(evidence)),
    )
