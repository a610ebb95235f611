"""The Big Five, from the odds of opposed adjectives after passages with the names masked.

Masking keeps a model from rating the character it remembers rather than the one in the text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from avatar.extractors.asking import Asker
from avatar.extractors.profile.subject import Subject, spread
from avatar.extractors.reading import Reading, Sentence
from avatar.extractors.wording import wording
from avatar.schemas.model import Question
from avatar.schemas.profile import Trait, TraitName
from avatar.schemas.story import Evidence
from avatar.templates import render
from avatar.text.prose import any_of, plain

PACKS = 3
PACK_TOKENS = 520
CENTRING = 0.8
CANDIDATES = 4


@dataclass(frozen=True)
class Scale:
    pairs: tuple[tuple[str, str], ...]  # high pole first
    high: tuple[str, str]  # a passage typical of each pole, and cue words
    low: tuple[str, str]


SCALES: dict[TraitName, Scale] = {
    "openness": Scale(
        (
            ("curious", "conventional"),
            ("imaginative", "practical"),
            ("inventive", "traditional"),
            ("eccentric", "proper"),
        ),
        (
            "How strange and interesting! I love new ideas, and I am curious to know more.",
            "curious, curiosity, interest*, imagin*, wonder*, new, bizarre, original",
        ),
        (
            "It has always been done this way, and I disapprove of anything else.",
            "proper*, propriety, ought, disapprove, improper",
        ),
    ),
    "conscientiousness": Scale(
        (
            ("careful", "careless"),
            ("disciplined", "impulsive"),
            ("diligent", "lazy"),
            ("responsible", "reckless"),
        ),
        (
            "I have planned every step carefully, and I must do the work thoroughly.",
            "careful*, thorough*, method*, exact*, precis*, duty, attentive*, system*",
        ),
        (
            "Never mind about that; I forgot, and I do not care. Let us have some fun.",
            "careless*, forgot*, thoughtless*, idle*, wild*, fun, never mind, heedless*",
        ),
    ),
    "extraversion": Scale(
        (("talkative", "quiet"), ("outgoing", "reserved"), ("lively", "serious"), ("bold", "shy")),
        (
            "Come, let us all talk and laugh together! I love company.",
            "laugh*, lively, talk*, gaily, merr*, spirits, playful*, company",
        ),
        (
            "I would rather be alone and silent. I do not care for society.",
            "alone, silent*, silence, solitude, reserved, quiet*, society, shy",
        ),
    ),
    "agreeableness": Scale(
        (("kind", "harsh"), ("warm", "cold"), ("gentle", "arrogant"), ("generous", "selfish")),
        (
            "Do not distress yourself, my dear. I shall be glad to help you in any way.",
            "kind, kindness, gentl*, sooth*, comfort*, glad to, forgive, sympath*, tender*",
        ),
        (
            "You are a fool, and I have no patience with you. I will not do it.",
            "cold*, stern*, fool*, angr*, contempt*, sharp*, scorn*, sneer*, haught*",
        ),
    ),
    "neuroticism": Scale(
        (("anxious", "calm"), ("moody", "steady"), ("nervous", "confident"), ("emotional", "composed")),
        (
            "Oh, I am so frightened and wretched! I cannot bear it.",
            "wretched, agitat*, anxi*, tears, nerves, trembl*, miser*, distress*",
        ),
        (
            "There is no cause for alarm. I am quite calm, and all will be well.",
            "calm*, cool*, compos*, quietly, easy, never fear, not afraid, steady, steadily",
        ),
    ),
}


def rate_traits(subject: Subject, asker: Asker) -> dict[TraitName, Trait]:
    packs = _packs(subject, asker)
    if not packs:
        return {}
    asked = wording(__file__, "trait")
    questions = [Question(asked.question, pair, asked.opening) for s in SCALES.values() for pair in s.pairs]
    odds = _odds(asker, [_masked(subject.reading, pack, subject.id) for pack in packs], questions)
    if not np.isin(odds, (0, 1)).all() and (crowd := _crowd(subject, asker)):
        # Token odds favour some adjectives whoever is rated, so they are taken against the whole cast's.
        usual = _logit(_odds(asker, crowd, questions)).mean(axis=0)
        odds = 1 / (1 + np.exp(CENTRING * usual - _logit(odds)))
    shares = iter(odds.mean(axis=0).tolist())
    scores = {name: mean(next(shares) for _ in scale.pairs) for name, scale in SCALES.items()}
    return {
        name: Trait(
            score=round(score, 2), evidence=_evidence(subject, asker, SCALES[name], score >= 0.5, packs[0])
        )
        for name, score in scores.items()
    }


def _odds(asker: Asker, contexts: Sequence[str], questions: Sequence[Question]) -> NDArray[np.float64]:
    """The probability of the high pole: a row for each context."""
    return np.array([asker.model.choose(context, questions) for context in contexts])[:, :, 0]


def _logit(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    shares = shares.clip(1e-4, 1 - 1e-4)
    return np.asarray(np.log(shares / (1 - shares)))


def _crowd(subject: Subject, asker: Asker) -> list[str]:
    """Packs of everybody's lines. They are the same for each character, so are asked about once a book."""
    lines = [each for each in subject.reading.sentences if each.spoken and 6 <= each.length <= 40]
    pool = spread(lines, 36)
    return [
        _masked(subject.reading, pack, None)
        for first in (0, 1)
        if (pack := asker.pack(pool[first::2], PACK_TOKENS))
    ]


def _packs(subject: Subject, asker: Asker) -> list[list[Sentence]]:
    """Samples from all through the book, mostly speech, that share no passage."""
    count = PACKS * (70 if asker.is_large else 14)
    said = spread([each for each in subject.said if 6 <= each.length <= 40] or subject.said, count)
    told = spread([each for each in subject.told if 8 <= each.length <= 40], count // 3)
    pool = sorted([*said, *told], key=lambda each: each.start)
    number = min(PACKS, len(pool) // 12 + 1)
    return [pack for first in range(number) if (pack := asker.pack(pool[first::number], PACK_TOKENS))]


def _masked(reading: Reading, passages: Sequence[Sentence], me: str | None) -> str:
    lines = []
    for passage in passages:
        text = passage.text
        for mention in reversed(reading.mentions(passage)):
            mask = "X" if mention.character_id == me else "Y"
            text = text[: mention.start - passage.start] + mask + text[mention.end - passage.start :]
        lines.append((passage.spoken, reading.names.masked(plain(text), "Z")))
    return render(__file__, "traits", lines=lines)


def _evidence(
    subject: Subject, asker: Asker, scale: Scale, is_high: bool, rated: Sequence[Sentence]
) -> list[Evidence]:
    """The two passages that the model finds most like the pole that the score leans to."""
    examples, cues = scale.high if is_high else scale.low
    passages = subject.most_like(examples, any_of(cues), CANDIDATES) or list(rated[:CANDIDATES])
    questions = []
    for passage in passages:
        asked = wording(
            __file__, "trait_check", name=subject.name([passage]), passage=subject.reading.show(passage)
        )
        questions.append(Question(asked.question, scale.pairs[0], asked.opening))
    shares = [odds[0 if is_high else 1] for odds in asker.model.choose("", questions)]
    return [passages[index].evidence for index in np.argsort(-np.array(shares), kind="stable")[:2]]
