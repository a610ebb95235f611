"""How a character talks: measured first, then put into words by a model."""

import re
from collections import Counter
from statistics import mean

import numpy as np

from avatar.extractors.annotated_book import Sentence
from avatar.extractors.judge import Judge
from avatar.extractors.profile.phrases import Phrase, distinctive_phrases
from avatar.extractors.profile.subject import Subject, spread
from avatar.extractors.questions import question_template
from avatar.schemas.model import Question
from avatar.schemas.profile import SpeechPattern, Voice
from avatar.text.prose import CONTRACTION, any_of, plain, words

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


def speech_patterns(subject: Subject, judge: Judge | None) -> list[SpeechPattern]:
    phrases = distinctive_phrases(subject.annotated, subject.character)[:PATTERNS]
    last = len(judge.annotated.book.chapters) if judge else 0
    purposes = (
        _purposes(judge, [each for each in phrases if _telling(each)[0].chapter <= last]) if judge else {}
    )
    patterns = []
    for phrase in phrases:
        uses, purpose = _telling(phrase), purposes.get(phrase.text)
        pattern = SpeechPattern(
            phrase=_printed(phrase),
            count=len(phrase.uses),
            lift=round(phrase.lift, 1),
            description=purpose and f"{subject.name(uses[:1])} says this to {purpose}.",
            from_chapter=uses[0].chapter if purpose else phrase.uses[0].chapter,
            evidence=[use.evidence for use in spread(uses, 3)],
        )
        patterns.append(pattern)
    return patterns


def _telling(phrase: Phrase) -> list[Sentence]:
    return [use for use in phrase.uses if len(phrase.text.split()) + 3 <= use.length <= 35] or phrase.uses


def _printed(phrase: Phrase) -> str:
    return re.sub(r"\bi\b", "I", phrase.text)


def _purposes(judge: Judge, phrases: list[Phrase]) -> dict[str, str]:
    """Asked to write these, a model tends to tell the plot. So each is picked, against a blank."""
    evident = {each.text: _evident_purpose(_printed(each), each.uses) for each in phrases}
    doubtful = [each for each in phrases if not evident[each.text]]
    shown = [("...", "..."), *((_printed(each), plain(_telling(each)[0].text)[:300]) for each in doubtful)]
    asked = [question_template(__file__, "purpose", phrase=phrase, line=line) for phrase, line in shown]
    questions = [Question(each.question, PURPOSES, each.opening) for each in asked]
    usual, *odds = judge.odds(questions) if doubtful else [[]]
    picked = {each.text: _picked_purpose(each, row, usual) for each, row in zip(doubtful, odds, strict=True)}
    return {text: purpose or picked[text] for text, purpose in evident.items()}


def _evident_purpose(phrase: str, uses: list[Sentence]) -> str | None:
    if _COMMANDING.match(phrase):
        return "ask for something, or give an order"
    if _ADDRESSING.fullmatch(phrase):
        return "address someone"
    return "exclaim" if mean(f"{phrase.lower()}!" in use.text.lower() for use in uses) > 0.5 else None


def _picked_purpose(picked: Phrase, odds: list[float], usual: list[float]) -> str:
    """Among the purposes that the text allows."""
    phrase, uses = picked.text, picked.uses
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
