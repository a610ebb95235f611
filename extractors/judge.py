"""A model that answers multiple-choice questions about sentences of a book."""

from collections import Counter
from collections.abc import Sequence

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.notes.entailment import Infer, infer
from avatar.schemas.model import LanguageModel, Question

QUESTIONS_AT_ONCE = 12


class Judge:
    def __init__(self, model: LanguageModel, annotated: AnnotatedBook, infer: Infer = infer) -> None:
        self.model, self.annotated, self.infer = model, annotated, infer
        self.dropped: Counter[str] = Counter()

    def pack(self, ranked: Sequence[Sentence], tokens: int) -> list[Sentence]:
        """The best sentences that fit, in story order."""
        room, packed = min(tokens, self.model.budget // 2), []
        for passage in {each.start: each for each in ranked}.values():
            cost = self.model.count_tokens(passage.text) + 8
            if cost <= room:
                packed.append(passage)
                room -= cost
            if room < 15:
                break
        return sorted(packed, key=lambda passage: passage.start)

    def odds(self, questions: Sequence[Question]) -> list[list[float]]:
        """For questions that hold their own passages."""
        starts = range(0, len(questions), QUESTIONS_AT_ONCE)
        return [row for at in starts for row in self.model.choose("", questions[at : at + QUESTIONS_AT_ONCE])]
