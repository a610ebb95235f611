"""Finds the sentences that bear a note out, clause by clause, and says how surely they do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from avatar.extractors.annotated_book import Sentence
from avatar.extractors.notes.citations import Concordance
from avatar.extractors.notes.clauses import split
from avatar.extractors.notes.entailment import BEYOND_DOUBT, Infer, support
from avatar.extractors.notes.passages import show_passage
from avatar.extractors.notes.people import People
from avatar.extractors.spans import within
from avatar.schemas.notes import LEAST_SUPPORT
from avatar.schemas.record import Span
from avatar.text.prose import stems

RUNS_TRIED = 2


@dataclass(frozen=True)
class Supported:
    text: str
    support: float
    sentences: Sequence[Sentence]
    anchors: list[int]  # where the chief sentence behind each clause starts


class EvidenceFinder:
    def __init__(self, people: People, concordance: Concordance, infer: Infer) -> None:
        self.people, self.annotated = people, people.annotated
        self.concordance, self.infer = concordance, infer

    def find(
        self, text: str, kind: str, sentences: Sequence[Sentence], held: set[str], ids: set[str]
    ) -> Supported:
        """A sure note ends before its first doubtful clause. Its evidence grows to hold the others."""
        main, trailing = split(text, self.people.pattern)
        chance, best = self._cited(
            main, kind, sentences, self.concordance.best_runs(sentences, held, ids, kind)
        )
        scene = [each for each in sentences if each.scene == best[0].scene]
        for number, clause in enumerate(trailing if chance >= LEAST_SUPPORT else ()):
            if self._support(clause.claim, best) < BEYOND_DOUBT:
                run = scene[next(self.concordance.best_runs(scene, {*stems(clause.claim)}, set(), kind))]
                if self._support(clause.claim, run) < BEYOND_DOUBT:
                    text, trailing = clause.before, trailing[:number]
                    break
                best = within(scene, min(best[0].start, run[0].start), max(best[-1].end, run[-1].end))
        claims = [main, *(clause.claim for clause in trailing)]
        return Supported(text, round(chance, 2), best, self._anchors(claims, held, best))

    def _cited(
        self, text: str, kind: str, sentences: Sequence[Sentence], runs: Iterator[slice]
    ) -> tuple[float, Sequence[Sentence]]:
        """The first of the likeliest runs that bears a note out, or else the best, with its support."""
        tried = list(islice(runs, RUNS_TRIED))
        if kind == "fact":  # whom a pronoun stands for is often just before
            tried.insert(1, slice(max(0, tried[0].start - 2), tried[0].stop))
        found = []
        for run in (sentences[each] for each in tried):
            found.append((self._support(text, run), run))
            if found[-1][0] >= LEAST_SUPPORT:
                break
        return max(found, key=lambda each: each[0])

    def _anchors(self, claims: Sequence[str], held: set[str], cited: Sequence[Sentence]) -> list[int]:
        parts = [held & {*stems(each)} for each in claims]
        return [
            max(cited, key=lambda each: self.concordance.rarity(terms & {*stems(each.text)})).start
            for terms in [each for each in parts if each] or parts[:1]
        ]

    def _support(self, text: str, run: Sequence[Sentence]) -> float:
        first, last = run[0], run[-1]
        quoted = Span(chapter=first.chapter, start=first.start - first.spoken, end=last.end + last.spoken)
        return support(self.infer, show_passage(self.annotated, quoted), text)
