"""Asks a model about numbered passages, and checks what it answers.

The model cites passages by number, so evidence is verbatim by construction.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import create_model

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.questions import question_template
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.model import LanguageModel, Message, Question, sentence
from avatar.schemas.profile import Claim
from avatar.templates import render
from avatar.text.prose import plain, stems, words

TOKENS_A_SHARE = 4000
MOST_SHARES = 5
FAILURES_IN_A_ROW = 2
LONGEST_CLAIM = 400  # characters

_CITATION = re.compile(
    r"[,(]? ?\b(?:(?:as )?(?:shown|seen|evidenced|indicated|stated) )?"
    r"(?:in|by) (?:the |these )?(?:passage|\[\d).*"
)


class ClaimWriter:
    def __init__(self, model: LanguageModel, annotated: AnnotatedBook) -> None:
        self.model = model
        self.annotated = annotated
        self.scale = min(
            MOST_SHARES, 1 + model.budget // TOKENS_A_SHARE
        )  # how many times the usual passages fit
        self.dropped: Counter[str] = Counter()
        self._failures = 0

    def pack(self, ranked: Sequence[Sentence], tokens: int) -> list[Sentence]:
        """The best passages that fit, in story order."""
        room = min(tokens * self.scale, self.model.budget // 2)
        packed = []
        for passage in {each.start: each for each in ranked}.values():
            cost = self.model.count_tokens(passage.text) + 8
            if cost <= room:
                packed.append(passage)
                room -= cost
            if room < 15:
                break
        return sorted(packed, key=lambda passage: passage.start)

    def context(self, passages: Sequence[Sentence]) -> str:
        shown = [self.annotated.show(passage) for passage in passages]
        return render(__file__, "passages", passages=shown)

    def claim(
        self, passages: Sequence[Sentence], question: str, opening: str, *, grounded: float = 0
    ) -> Claim | None:
        """One cited sentence, or None if it fails a check.

        `grounded` is the share of its words that the passages must hold.
        """
        if not passages:
            return None
        prompt = render(__file__, "claim", context=self.context(passages), question=question)
        numbers = tuple(range(1, len(passages) + 1))
        fields: dict[str, Any] = {"answer": (str, sentence(opening)), "passage": (Literal[numbers], ...)}
        try:
            reply = self.model.fill(
                [Message("user", prompt)], create_model("Finding", **fields), max_tokens=110
            )
        except UnusableAnswerError:
            self._failures += 1
            if self._failures >= FAILURES_IN_A_ROW:
                raise
            self.dropped["the model gave no usable answer"] += 1
            return None
        self._failures = 0
        answer, cited = reply.model_dump().values()
        answer, chapter = _tidy(answer), max(passage.chapter for passage in passages)
        if fault := self._fault(answer, passages, opening, grounded):
            self.dropped[fault] += 1
            return None
        # A model may cite loosely, so the passage nearest to its words stands beside the one cited.
        nearest = max(passages, key=lambda passage: len({*stems(passage.text)} & {*stems(answer)}))
        support = {each.start: each.evidence for each in (nearest, passages[cited - 1])}
        return Claim(description=answer, from_chapter=chapter, evidence=list(support.values()))

    def digest(self, ranked: Sequence[Sentence], question: str) -> Claim | None:
        """What happens in these passages. The model picks a sentence, since a retelling can invent."""
        whole = [each for each in ranked if each.stands_alone] or ranked
        passages = self.pack(whole[: 5 * self.scale], 220)
        if not passages:
            return None
        best_first = sorted(passages, key=ranked.index)
        asked = question_template(__file__, "pick", question=question)
        numbers = tuple(str(number) for number in range(1, len(best_first) + 1))
        odds = self.model.choose(
            self.context(best_first), [Question(asked.question, numbers, asked.opening)]
        )[0]
        return self.annotated.quote(
            best_first[max(range(len(odds)), key=lambda rank: odds[rank] / (1 + rank))]
        )

    def _fault(self, answer: str, passages: Sequence[Sentence], opening: str, grounded: float) -> str | None:
        if not len(opening) < len(answer) <= LONGEST_CLAIM:
            return "empty or rambling"
        if self.annotated.names.unmet(answer, max(passage.chapter for passage in passages), opening):
            return "names someone or something not yet in the book"
        said = set(stems(answer.removeprefix(opening)))
        shown = {word for passage in passages for word in stems(self.annotated.show(passage))}
        outsiders = [
            word
            for word in words(answer.removeprefix(opening))
            if self.annotated.names.is_name(word.removesuffix("'s"))
        ]
        brings_in_a_name = not set(stems(" ".join(outsiders))) <= shown
        if brings_in_a_name or len(said & shown) < grounded * len(said):
            return "strays from its passages"
        return None


def _tidy(answer: str) -> str:
    """The answer without talk of passage numbers, which mean nothing outside the prompt."""
    answer = _CITATION.sub("", plain(answer)).rstrip(",; ")
    return f"{answer}." if answer[-1:].isalnum() else answer
