"""The Big Five, from the odds of opposed adjectives after passages with the names masked.

Masking keeps a model from rating the character it remembers rather than the one in the text.
"""

import tomllib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from avatar.extractors.asking import Asker
from avatar.extractors.feelings import judgements_in
from avatar.extractors.profile.signs import measured_leanings, reputation
from avatar.extractors.profile.subject import Subject, spread
from avatar.extractors.reading import Reading, Sentence
from avatar.extractors.wording import wording
from avatar.schemas.model import Question
from avatar.schemas.profile import TRAITS, Trait, TraitName
from avatar.schemas.record import Record
from avatar.schemas.story import Evidence
from avatar.templates import render
from avatar.text.prose import any_of, plain

PACK_TOKENS = 420
SLOPE = 0.55  # spreads the scores about as widely as readers spread theirs
CANDIDATES = 4

_DESCRIBES = any_of("""
    temper, disposition, manners, manner, character, nature, understanding, mind, spirits, always, never,
    seldom, a man of, a woman of, a man who, a woman who, fond of, habit*, liked, used to, naturally,
    countenance, air, heart
""")
_IS = any_of("was, is, had, has")


class Pole(Record):
    like: str
    words: str


class Scale(Record):
    pairs: str
    usual: float
    high: Pole
    low: Pole

    @property
    def adjectives(self) -> list[tuple[str, ...]]:
        return [tuple(pair.split("/")) for pair in self.pairs.split()]


_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
SCALES = {name: Scale.model_validate(_LISTED[name]) for name in TRAITS}


def rate_traits(subject: Subject, asker: Asker) -> dict[TraitName, Trait]:
    packs = _packs(subject, asker)
    return {
        name: Trait(score=score, evidence=_evidence(subject, asker, SCALES[name], score >= 0.5, packs[0]))
        for name, score in score_traits(subject, asker).items()
    }


def score_traits(subject: Subject, asker: Asker) -> dict[TraitName, float]:
    pages = [_masked(subject.reading, pack, subject.id) for pack in _packs(subject, asker)]
    if not pages:
        return {}
    odds = _odds(asker, pages)
    if all(np.isin(each, (0, 1)).all() for each in odds.values()):  # a model that picks, and gives no odds
        return {name: round(float(each.mean()), 2) for name, each in odds.items()}
    # Token odds favour some adjectives whoever is rated, which a blank page shows.
    blank, measured = _odds(asker, [_masked(subject.reading, [], subject.id)]), measured_leanings(subject)
    leanings = {
        name: _log_odds(odds[name]) - _log_odds(blank[name]) - scale.usual + measured[name]
        for name, scale in SCALES.items()
    }
    return {name: round(float(1 / (1 + np.exp(-SLOPE * lean))), 2) for name, lean in leanings.items()}


def _odds(asker: Asker, pages: Sequence[str]) -> dict[TraitName, NDArray[np.float64]]:
    """The probability of the high pole, for each page and pair."""
    asked = wording(__file__, "trait")
    pairs = [(name, pair) for name, scale in SCALES.items() for pair in scale.adjectives]
    questions = [Question(asked.question, pair, asked.opening) for _, pair in pairs]
    odds = np.array([asker.model.choose(page, questions) for page in pages])[:, :, 0]
    return {trait: odds[:, [name == trait for name, _ in pairs]] for trait in SCALES}


def _log_odds(shares: NDArray[np.float64]) -> float:
    shares = shares.clip(1e-6, 1 - 1e-6)
    return float(np.log(shares / (1 - shares)).mean())


def _packs(subject: Subject, asker: Asker) -> list[list[Sentence]]:
    """From all through the book: two of speech, one of deeds, and one of descriptions."""
    scale = 5 if asker.is_large else 1
    said = spread([each for each in subject.said if 6 <= each.length <= 40] or subject.said, 26 * scale)
    told = spread([each for each in subject.told if 8 <= each.length <= 40], 12 * scale)
    pools = [said[::2], said[1::2], told, _descriptions(subject)]
    return [pack for pool in pools if (pack := asker.pack(pool, PACK_TOKENS))]


def _descriptions(subject: Subject) -> list[Sentence]:
    """What the narrator and others say the character is like, the likeliest first."""

    def weight(sentence: Sentence) -> float:
        text, me = subject.reading.text, subject.id
        ends = [each.end for each in subject.reading.mentions(sentence) if each.character_id == me]
        is_said_to_be = any(_IS.match(text, end + 1) for end in ends) or (
            sentence.owner == me and bool(_IS.search(sentence.text[:28]))
        )
        cues = min(len(_DESCRIBES.findall(sentence.text)), 2) + 0.7 * min(sum(judgements_in(sentence.text)), 2)
        return (cues + is_said_to_be) / (1 + len({*sentence.named} - {me})) * (0.7 if sentence.spoken else 1)

    about = [*subject.told, *reputation(subject.reading, subject.id)]
    return sorted((each for each in about if 7 <= each.length <= 45), key=lambda each: -weight(each))


def _masked(reading: Reading, passages: Sequence[Sentence], me: str) -> str:
    lines = []
    for passage in passages:
        text = passage.text
        for mention in reversed(reading.mentions(passage)):
            mask = "X" if mention.character_id == me else "Y"
            text = text[: mention.start - passage.start] + mask + text[mention.end - passage.start :]
        speaker = ("X" if passage.owner == me else "Y") if passage.spoken else None
        lines.append((speaker, reading.names.masked(plain(text), "Z")))
    return render(__file__, "traits", lines=lines)


def _evidence(
    subject: Subject, asker: Asker, scale: Scale, is_high: bool, rated: Sequence[Sentence]
) -> list[Evidence]:
    """The two passages that the model finds most like the pole that the score leans to."""
    pole = scale.high if is_high else scale.low
    passages = subject.most_like(pole.like, any_of(pole.words), CANDIDATES) or list(rated[:CANDIDATES])
    questions = []
    for passage in passages:
        asked = wording(
            __file__, "trait_check", name=subject.name([passage]), passage=subject.reading.show(passage)
        )
        questions.append(Question(asked.question, scale.adjectives[0], asked.opening))
    shares = [odds[0 if is_high else 1] for odds in asker.model.choose("", questions)]
    return [passages[index].evidence for index in np.argsort(-np.array(shares), kind="stable")[:2]]
