"""A model's impression of a character, from pages of passages with the names masked.

Masking keeps a model from rating the character it remembers rather than the one in the text.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.feelings import judgements_in
from avatar.extractors.judge import Judge
from avatar.extractors.profile.signs import reputation
from avatar.extractors.profile.subject import Subject, spread
from avatar.schemas.model import Question
from avatar.templates import render
from avatar.text.prose import any_of, plain
from avatar.threads import map_concurrently

PACK_TOKENS = 420

_DESCRIBES = any_of("""
    temper, disposition, manners, manner, character, nature, understanding, mind, spirits, always, never,
    seldom, a man of, a woman of, a man who, a woman who, fond of, habit*, liked, used to, naturally,
    countenance, air, heart
""")
_IS = any_of("was, is, had, has")


class Impression:
    """All questions are put at once, so that each page is read once."""

    def __init__(self, subject: Subject, judge: Judge, questions: Sequence[Question]) -> None:
        self.packs, self.questions = _packs(subject, judge), list(questions)
        pages = [_masked(subject.annotated, pack, subject.id) for pack in self.packs]
        self.answers = map_concurrently(judge.model, lambda page: judge.model.choose(page, questions), pages)
        # A hosted model may only pick an option, and give no odds.
        self.has_odds = any(0 < share < 1 for page in self.answers for odds in page for share in odds)
        blank = _masked(subject.annotated, [], subject.id)
        self.blank = judge.model.choose(blank, questions) if self.has_odds else []

    def shares(self, question: Question) -> NDArray[np.float64]:
        """Each option's probability, on each page."""
        return np.array([page[self.questions.index(question)] for page in self.answers])

    def leanings(self, question: Question) -> NDArray[np.float64]:
        """Each option's log-probability, less that on a blank page, since some words are favoured anyway."""
        blank = np.array(self.blank[self.questions.index(question)])
        return np.asarray(np.log(self.shares(question) + 1e-9).mean(axis=0) - np.log(blank + 1e-9))


def _packs(subject: Subject, judge: Judge) -> list[list[Sentence]]:
    """From all through the book: two of speech, one of deeds, and one of descriptions."""
    said = spread([each for each in subject.said if 6 <= each.length <= 40] or subject.said, 26)
    told = spread([each for each in subject.told if 8 <= each.length <= 40], 12)
    pools = [said[::2], said[1::2], told, _descriptions(subject)]
    return [pack for pool in pools if (pack := judge.pack(pool, PACK_TOKENS))]


def _descriptions(subject: Subject) -> list[Sentence]:
    """What the narrator and others say the character is like, the likeliest first."""

    def weight(sentence: Sentence) -> float:
        text, me = subject.annotated.text, subject.id
        ends = [each.end for each in subject.annotated.mentions(sentence) if each.character_id == me]
        is_said_to_be = any(_IS.match(text, end + 1) for end in ends) or (
            sentence.owner == me and bool(_IS.search(sentence.text[:28]))
        )
        cues = min(len(_DESCRIBES.findall(sentence.text)), 2) + 0.7 * min(
            sum(judgements_in(sentence.text)), 2
        )
        return (cues + is_said_to_be) / (1 + len({*sentence.named} - {me})) * (0.7 if sentence.spoken else 1)

    about = [*subject.told, *reputation(subject.annotated, subject.id)]
    return sorted((each for each in about if 7 <= each.length <= 45), key=lambda each: -weight(each))


def _masked(annotated: AnnotatedBook, passages: Sequence[Sentence], me: str) -> str:
    lines = []
    for passage in passages:
        text = passage.text
        for mention in reversed(annotated.mentions(passage)):
            mask = "X" if mention.character_id == me else "Y"
            text = text[: mention.start - passage.start] + mask + text[mention.end - passage.start :]
        speaker = ("X" if passage.owner == me else "Y") if passage.spoken else None
        lines.append((speaker, annotated.names.masked(plain(text), "Z")))
    return render(__file__, "traits", lines=lines)
