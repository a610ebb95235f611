"""How a character talks, as far as code can measure it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.profile.phrases import distinctive_phrases, lift
from avatar.schemas.dialogue import Character
from avatar.schemas.profile import SpeechPattern, Voice
from avatar.text.prose import CONTRACTION, any_of, is_whole_sentence, words

PATTERNS = 10
SAMPLES = 24


def measured_patterns(
    annotated: AnnotatedBook, character: Character, until: int | None
) -> list[SpeechPattern]:
    """They stand `until` the chapter from which a model has said how the character speaks."""
    return [
        SpeechPattern(
            phrase=re.sub(r"\bi\b", "I", phrase.text),
            count=len(phrase.uses),
            lift=round(phrase.lift, 1),
            description=None,
            from_chapter=phrase.uses[0].chapter,
            until_chapter=until,
            evidence=[use.evidence for use in phrase.uses[:: -(-len(phrase.uses) // 3)]],
        )
        for phrase in distinctive_phrases(annotated, character)[:PATTERNS]
    ]


def counted_phrase(annotated: AnnotatedBook, character: Character, phrase: str) -> dict[str, Any]:
    """A model's choice of phrase, with its figures. One that they never say is left out."""
    uses, sizes = [0, 0], [0, 0]
    if words(phrase := phrase.strip(' ,.!?"“”«»「」。，、！？…')):
        pattern = any_of(phrase.replace(",", "").replace("’", "'"))
        for sentence in (each for each in annotated.sentences if each.spoken and each.owner):
            is_own = sentence.owner == character.character_id
            uses[is_own] += bool(pattern.search(sentence.text.replace(",", "")))
            sizes[is_own] += sentence.length
    if not uses[True]:
        return {"phrase": "", "count": 0, "lift": 0}
    return {"phrase": phrase, "count": uses[True], "lift": round(lift(uses[True], uses[False], sizes), 1)}


def measure_voice(annotated: AnnotatedBook, character: Character) -> Voice:
    said = annotated.said_by(character)
    count, total = max(len(said), 1), sum(each.length for each in said)
    return Voice(
        words=total,
        words_per_sentence=round(total / count, 1),
        words_per_turn=round(total / max(len({(each.chapter, each.turn) for each in said}), 1), 1),
        question_share=round(sum("?" in each.text or "？" in each.text for each in said) / count, 3),
        exclamation_share=round(sum("!" in each.text or "！" in each.text for each in said) / count, 3),
        contraction_share=round(sum(bool(CONTRACTION.search(each.text)) for each in said) / count, 3),
        samples=[each.evidence for each in _samples(annotated, said)],
    )


def _samples(annotated: AnnotatedBook, said: Sequence[Sentence]) -> list[Sentence]:
    """From each stretch of the character's speech, the whole sentence most in their own words."""
    own = Counter(word for each in said for word in words(each.text))
    everyone = Counter(word for each in annotated.sentences if each.spoken for word in words(each.text))

    def typical(sentence: Sentence) -> float:
        return sum(own[word] / (everyone[word] + 3) for word in words(sentence.text)) / sentence.length

    whole = [
        each
        for each in said
        if 9 <= each.length <= 24
        and is_whole_sentence(each.text)
        and not any(annotated.names.is_name(word) for word in words(each.text))
        and not (each.named and annotated.book.language != "en")
    ]
    size = max(len(whole) // SAMPLES + 1, 3)
    return [max(whole[start : start + size], key=typical) for start in range(0, len(whole), size)]
