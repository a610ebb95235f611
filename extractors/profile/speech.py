"""How a character talks: measured first, then put into words by a model."""

import re
from collections import Counter
from statistics import mean

import numpy as np

from avatar.extractors.annotated_book import Sentence
from avatar.extractors.claims import ClaimWriter
from avatar.extractors.profile.phrases import Phrase, distinctive_phrases
from avatar.extractors.profile.subject import Subject, spread
from avatar.extractors.questions import question_template
from avatar.schemas.model import Question
from avatar.schemas.profile import Claim, SpeechPattern, Voice
from avatar.text.prose import CONTRACTION, any_of, words
from avatar.threads import map_concurrently

PATTERNS = 10
SAMPLES = 24
PURPOSES = (
    "offer an opinion",
    "be polite",
    "address someone",
    "exclaim",
    "emphasize a point",
    "ask a question",
    "suggest something",
    "agree",
    "deny something",
    "explain",
    "guess",
    "dismiss something",
)

_COMMANDING = any_of(
    "let, tell, show, leave, take, look, come, see, give, go, ask, forgive, begone, hark, stop"
)
_ADDRESSING = re.compile(
    r"sir|madame?|ma'am|mum|doctor|men|my (?:dear .+|father|mother|cousin|friend|boy|lad)"
)


def speech_patterns(subject: Subject, writer: ClaimWriter | None) -> list[SpeechPattern]:
    phrases = distinctive_phrases(subject.annotated, subject.character)
    return map_concurrently(
        writer.model if writer else None, lambda phrase: _pattern(subject, phrase, writer), phrases[:PATTERNS]
    )


def _pattern(subject: Subject, phrase: Phrase, writer: ClaimWriter | None) -> SpeechPattern:
    telling = [use for use in phrase.uses if len(phrase.text.split()) + 3 <= use.length <= 35] or phrase.uses
    printed = re.sub(r"\bi\b", "I", phrase.text)
    claim = None
    if writer:
        claim = _describe(subject, writer, printed, telling)
    evidence = [*(claim.evidence if claim else []), *(use.evidence for use in spread(telling, 3))]
    return SpeechPattern(
        phrase=printed,
        count=len(phrase.uses),
        lift=round(phrase.lift, 1),
        description=claim.description if claim else None,
        from_chapter=claim.from_chapter if claim else phrase.uses[0].chapter,
        evidence=list(dict.fromkeys(evidence)),
    )


def _describe(subject: Subject, writer: ClaimWriter, phrase: str, uses: list[Sentence]) -> Claim | None:
    passages = writer.pack(uses[: 2 * writer.scale], 100)
    asked = question_template(__file__, "speech", name=subject.name(passages), phrase=phrase)
    if not passages:
        return None
    # Asked to write this, a model tends to tell the plot of the passages. So a purpose is picked.
    purpose = _evident_purpose(phrase, uses) or _picked_purpose(writer, phrase, passages, uses)
    return Claim(
        description=f"{asked.opening} {purpose}.",
        from_chapter=max(each.chapter for each in passages),
        evidence=[each.evidence for each in passages],
    )


def _evident_purpose(phrase: str, uses: list[Sentence]) -> str | None:
    if _COMMANDING.match(phrase):
        return "ask for something, or give an order"
    if _ADDRESSING.fullmatch(phrase):
        return "address someone"
    return "exclaim" if mean(f"{phrase.lower()}!" in use.text.lower() for use in uses) > 0.5 else None


def _picked_purpose(writer: ClaimWriter, phrase: str, passages: list[Sentence], uses: list[Sentence]) -> str:
    """Against the odds for no phrase at all, and among the purposes that the text allows."""
    templates = [question_template(__file__, "purpose", phrase=each) for each in ("...", phrase)]
    blank, question = (Question(each.question, PURPOSES, each.opening) for each in templates)
    [usual], [odds] = (
        writer.model.choose("", [blank]),
        writer.model.choose(writer.context(passages), [question]),
    )
    allowed = {
        "ask a question": mean("?" in use.text for use in uses) > 0.5,
        "address someone": mean(f", {phrase.lower()}" in use.text.lower() for use in uses) > 0.5
        and " " not in phrase,
    }
    scores = np.array(odds) / (np.array(usual) + 0.02) ** 0.5 * [allowed.get(each, True) for each in PURPOSES]
    return PURPOSES[int(np.argmax(scores))]


def measure_voice(subject: Subject) -> Voice:
    said = subject.said
    count, total = max(len(said), 1), sum(each.length for each in said)
    return Voice(
        words=total,
        words_per_sentence=round(total / count, 1),
        words_per_turn=round(total / max(len({(each.chapter, each.turn) for each in said}), 1), 1),
        question_share=round(sum("?" in each.text for each in said) / count, 3),
        exclamation_share=round(sum("!" in each.text for each in said) / count, 3),
        contraction_share=round(sum(bool(CONTRACTION.search(each.text)) for each in said) / count, 3),
        samples=[each.evidence for each in _samples(subject)],
    )


def _samples(subject: Subject) -> list[Sentence]:
    """From each stretch of the character's speech, the whole sentence most in their own words."""
    own = Counter(word for each in subject.said for word in words(each.text))
    everyone = Counter(
        word for each in subject.annotated.sentences if each.spoken for word in words(each.text)
    )

    def typical(sentence: Sentence) -> float:
        return sum(own[word] / (everyone[word] + 3) for word in words(sentence.text)) / sentence.length

    whole = [
        each
        for each in subject.said
        if 9 <= each.length <= 24
        and each.text[0].isupper()
        and each.text[-1] in ".!?"
        and not any(subject.annotated.names.is_name(word) for word in words(each.text))
    ]
    size = max(len(whole) // SAMPLES + 1, 3)
    return [max(whole[start : start + size], key=typical) for start in range(0, len(whole), size)]
