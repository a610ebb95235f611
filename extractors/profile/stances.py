"""Where one character stands toward another, by a stretch of the story.

A small model cannot sum up a relationship without inventing, but it can tell whether one sentence
speaks well or ill of someone. So passages are judged one at a time, and code adds them up.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.claims import ClaimWriter
from avatar.extractors.feelings import emotions_in, judgements_in
from avatar.extractors.profile.kinship import kind_of
from avatar.extractors.questions import question_template
from avatar.schemas.model import Question
from avatar.schemas.profile import Claim, Stance
from avatar.text.names import is_somebody
from avatar.text.prose import any_of

WARM = {
    "loves": any_of("love, loved, loves, beloved, dearest, darling, adore*"),
    "admires": any_of("admir*, worship*, remarkable, genius"),
    "trusts": any_of("trust*, confide*, rely, depend upon, invaluable"),
}
COLD = {
    "fears": any_of("fear*, afraid, dread*, terror, frighten*"),
    "distrusts": any_of("distrust*, suspect*, suspicio*, deceit*, duplicity, liar"),
    "resents": any_of("resent*, indignation, injur*, insult*"),
}
MIXED = "has no settled view of"
NEUTRAL_BAND = 0.12
TURN = 0.5  # a change of warmth, across zero, that is named as such
FONDNESS = 0.35
AFFECTION = 0.6  # below this, warmth may be mere courtesy
BLAME_WEIGHT = 1.5  # courtesy makes praise cheap, so blame says more
COURTESY = 0.2  # how far a model leans to liking, in a passage with no word of praise
INERTIA = 1.6  # the weight of the earlier stance, beside that of the new passages
MOST_WEIGHT = 3.0  # of one passage
ENOUGH_VOICES = 2.2

_OWN = {"female": any_of("she, her"), "male": any_of("he, him, his"), "unknown": any_of("I, me, my")}
_SELF_REPROACH = any_of("I am, I was, ashamed, my own, my fault, myself, forgive me, abus*")
_THIRD_PARTY = any_of("he, him, his, she, her, hers")


@dataclass(frozen=True)
class Verdict:
    passage: Sentence
    warmth: float
    weight: float


def dealings(
    annotated: AnnotatedBook, sentences: Sequence[Sentence], character_id: str
) -> dict[str, list[Sentence]]:
    """The sentences by whom else they name or address, the most frequent first."""
    found: dict[str, list[Sentence]] = {}
    weights: Counter[str] = Counter()
    for sentence in sentences:
        for other in dict.fromkeys((*sentence.named, *sentence.meant, *sentence.listeners)):
            if other != character_id and is_somebody(annotated.cast[other]):
                found.setdefault(other, []).append(sentence)
                weights[other] += 3 if other in sentence.named and sentence.owner == character_id else 1
    return {other: found[other] for other, _ in weights.most_common()}


def telling(sentence: Sentence, me: str, other: str) -> float:
    """How much a sentence is likely to say of one character's feeling for the other."""
    good, bad = judgements_in(sentence.text)
    feeling = good + BLAME_WEIGHT * bad + sum(emotions_in(sentence.text).values()) / 2
    if not good + bad:  # a word of feeling alone may be about anything
        feeling /= 2
    if other in sentence.listeners:  # a name is then a form of address, and the matter may be anyone
        aim = 0.7 if "you" in sentence.text.lower() or other in sentence.named else 0.1
        aim *= (0.1 if _THIRD_PARTY.search(sentence.text) else 1) / (
            1 if other in sentence.named else len(sentence.listeners)
        )
    else:
        aim = 1.0 if other in sentence.named else 0.8
    bystanders = len(set(sentence.named) - {other, me})
    fit = 1.0 if 6 <= sentence.length <= 70 else 0.5
    return (
        (min(feeling, 4) + 0.4)
        * aim
        * fit
        * (1 if sentence.owner in (me, None) else 0.7)
        / (1 + 2 * bystanders)
    )


def judge(
    annotated: AnnotatedBook,
    writer: ClaimWriter | None,
    me: str,
    other: str,
    sentences: Sequence[Sentence],
    *,
    count: int,
    before: float | None = None,
) -> Stance:
    """From the `count` most telling sentences, and the warmth `before` them if it is known."""
    ranked = sorted(sentences, key=lambda sentence: -telling(sentence, me, other))
    passages = [each for each in ranked if each.length <= 130][: count * (writer.scale if writer else 1)]
    passages = passages or [min(ranked, key=lambda each: each.length)]
    chapter = max(passage.chapter for passage in passages)
    kind, proof = kind_of(annotated, me, other, chapter)
    attitude = warmth = None
    claim = Claim(description=None, from_chapter=chapter, evidence=[each.evidence for each in passages[:2]])
    if writer and passages[0].length <= 130:
        names = {"name": annotated.name(me, chapter), "other": annotated.name(other, chapter)}
        verdicts = _verdicts(writer, passages, me, other, names)
        warmth = _warmth(verdicts, before)
        side = 1 if warmth >= 0 else -1
        best = [each.passage for each in sorted(verdicts, key=lambda each: -side * each.warmth * each.weight)]
        attitude = _turn(before, warmth) or _attitude(best[:2], warmth, kind)
        shown = [best[0], best[-1]] if attitude == MIXED else best[:2]
        asked = question_template(__file__, "stance", attitude=attitude, **names)
        claim = Claim(
            description=f"{asked.opening}.", from_chapter=chapter, evidence=[each.evidence for each in shown]
        )
    return Stance(
        kind=kind,
        attitude=attitude,
        warmth=warmth,
        description=claim.description,
        from_chapter=chapter,
        evidence=list(dict.fromkeys([*claim.evidence, *proof])),
    )


def _verdicts(
    writer: ClaimWriter, passages: Sequence[Sentence], me: str, other: str, names: dict[str, str]
) -> list[Verdict]:
    """Each passage is asked about in two ways, which lean opposite ways; its own words have a third vote."""
    opinion, feeling = (question_template(__file__, key, **names) for key in ("opinion", "feeling"))
    questions = [
        Question(f"{writer.annotated.show(passage)}\n\n{asked.question}", options, asked.opening)
        for passage in passages
        for asked, options in (
            (opinion, (f"well of {names['other']}", f"badly of {names['other']}")),
            (feeling, ("positive", "negative", "neutral")),
        )
    ]
    leanings = [odds[0] - odds[1] for odds in writer.model.choose("", questions)]
    verdicts = []
    for passage, first, second in zip(passages, leanings[::2], leanings[1::2], strict=True):
        good, bad = judgements_in(passage.text)
        warmth = (first + second + (good - bad) / (good + bad + 1)) / 3 - COURTESY * (not good)
        weight = telling(passage, me, other) * (1 if is_direct(writer.annotated, passage, me, other) else 0.3)
        if warmth < 0:
            is_self_reproach = passage.spoken and _SELF_REPROACH.search(passage.text)
            weight *= 0.1 if is_self_reproach else BLAME_WEIGHT
        verdicts.append(Verdict(passage, warmth, weight))
    return verdicts


def is_direct(annotated: AnnotatedBook, passage: Sentence, me: str, other: str) -> bool:
    """Not the narrator's own opinion, nor resting on a pronoun that may be another's."""
    has_me = me in (passage.owner, *passage.named) or _OWN[annotated.cast[me].gender].search(passage.text)
    return passage.spoken or (bool(has_me) and other in passage.named)


def _warmth(verdicts: Sequence[Verdict], before: float | None) -> float:
    """One sentence, however strong, moves a view less than several that agree."""
    weights = np.minimum([each.weight for each in verdicts], MOST_WEIGHT)
    voices = weights.sum() / weights.max()
    inertia = (INERTIA / 2 if before is None else INERTIA) * max(1, ENOUGH_VOICES / voices) ** 1.5
    total = weights @ [each.warmth for each in verdicts] + inertia * (before or 0)
    return round(float(total / (weights.sum() + inertia)), 2)


def _turn(before: float | None, warmth: float) -> str | None:
    if before is None or before * warmth > 0 or abs(warmth - before) < TURN:
        return None
    return "now thinks better of" if warmth > before else "now thinks worse of"


def _attitude(passages: Sequence[Sentence], warmth: float, kind: str | None) -> str:
    if -1.5 * NEUTRAL_BAND < warmth < NEUTRAL_BAND:
        return MIXED
    if 0 < warmth < FONDNESS:
        return "is on good terms with"
    plainest, verbs = ("dislikes", COLD) if warmth < 0 else ("likes", WARM)
    # A model tends to have everyone admire everyone, so a stronger verb needs the book's word.
    shown = (verb for each in passages for verb, cues in verbs.items() if cues.search(each.text))
    return next(shown, "is on good terms with" if 0 < warmth < AFFECTION and not kind else plainest)
