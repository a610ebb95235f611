"""Checks each sentence of a reading against its passage, and finds the words that support it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.notes.citations import Concordance
from avatar.extractors.notes.clauses import split
from avatar.extractors.notes.entailment import Infer, support
from avatar.extractors.notes.passages import narrator_in, show_passage
from avatar.extractors.notes.people import MARK, People, ids_in
from avatar.extractors.spans import within
from avatar.extractors.ties.kinds import KIND_OF
from avatar.extractors.ties.statements import is_spoken_of
from avatar.schemas.notes import LEAST_SUPPORT
from avatar.schemas.record import Span
from avatar.store.embedding import rerank
from avatar.text.numbers import numbers_in
from avatar.text.prose import plain, stems, words

LONGEST = 400  # characters
LEAST_WORDS = {"fact": 0.4, "summary": 0.1, "outcome": 0.1}  # a gist may be in the model's own words
RUNS_TRIED = 2
LEAST_MATCH = 1.0  # the cross-encoder's log-odds for a later passage
LEAST_LEAD = 3.0  # and its lead over the note's own
LEAST_KEPT = 6  # words before a clause that is cut off
STRAY_CLAUSE = "a trailing clause strays from the passage"

_TRAILING = re.compile(r", (?:\w+ing|\w+ed|known|while|with|despite|as|which)\b(?=([^,]*))")


@dataclass(frozen=True)
class Checked:
    text: str
    marked: str
    support: float
    sentences: Sequence[Sentence]
    anchors: list[int]  # where the chief sentence behind each clause starts


def tidy(text: str) -> str:
    text = plain(text).rstrip(",; ")
    return text[:1].upper() + text[1:] + "." * text[-1:].isalnum()


class Checker:
    def __init__(self, annotated: AnnotatedBook, infer: Infer) -> None:
        self.annotated, self.people, self.infer = annotated, People(annotated), infer
        self.concordance = Concordance(annotated.sentences)
        self.dropped: Counter[str] = Counter()

    def check(self, text: str, kind: str, passage: Span) -> Checked | None:
        """None, and the reason counted, if the sentence fails."""
        source = self.annotated.text[passage.start : passage.end]
        text, near = self._trimmed(tidy(text), source), self.people.around(passage)
        marked = self.people.marked_on(text, passage)
        terms = set(stems(MARK.sub("", marked).replace("'s", "")))
        sentences = within(self.annotated.sentences, passage.start, passage.end)
        # "Her mother" in the text bears out "daughter" in a note.
        ties = (word for word in KIND_OF if word in text and is_spoken_of(KIND_OF[word], source))
        held = terms & set(stems(" ".join([source, *ties, *(numbers := numbers_in(source))])))
        ids = set(ids_in(marked))
        if not terms or len(text) > LONGEST or len(words(text)) < 3 or not sentences:
            fault = "empty or rambling"
        elif self.annotated.names.unmet(text, passage.chapter):
            fault = "names someone or something not yet in the book"
        elif not ids <= near or self._invents_a_narrator(text, passage):
            fault = "names someone who is not in the passage"
        elif len(held) < LEAST_WORDS[kind] * len(terms) and (kind == "fact" or len(terms) > 3 or not ids):
            fault = "strays from the passage"
        elif not {*re.findall(r"\d+", text)} <= numbers:
            fault = "gives a number that the passage does not"
        else:
            runs = self.concordance.best_runs(sentences, held, ids, kind)
            kept, chance, best = self._borne_out(text, kind, sentences, runs)
            if self._is_from_later(
                text, best, self.concordance.later_match(terms, held, ids, passage.chapter)
            ):
                fault = "tells of a later passage"
            else:
                marked, anchors = self.people.marked_on(kept, passage), self._anchors(kept, held, best)
                return Checked(kept, marked, round(chance, 2), best, anchors)
        self.dropped[fault] += 1
        return None

    def _trimmed(self, text: str, source: str) -> str:
        """A small model invents most in its trailing clauses, so each must be borne out by itself."""
        held = set(stems(source))
        for clause in _TRAILING.finditer(text):
            terms = set(stems(self.annotated.names.masked(clause[1], "")))
            if len(words(text[: clause.start()])) >= LEAST_KEPT and 2 * len(terms & held) < len(terms):
                self.dropped[STRAY_CLAUSE] += 1
                return f"{text[: clause.start()]}."
        return text

    def _invents_a_narrator(self, text: str, passage: Span) -> bool:
        """A small model calls a speaker so, when it cannot tell who they are."""
        return "narrator" in words(text.replace("'s", "")) and not narrator_in(self.annotated, passage)

    def _borne_out(
        self, text: str, kind: str, sentences: Sequence[Sentence], runs: Iterator[slice]
    ) -> tuple[str, float, Sequence[Sentence]]:
        """A sure note ends before its first unsure clause. Its evidence grows to hold the others."""
        main, trailing = split(text, self.people.pattern)
        chance, best = self._cited(main, kind, sentences, runs)
        scene = [each for each in sentences if each.scene == best[0].scene]
        for clause in trailing if chance >= LEAST_SUPPORT else ():
            if (own := self._support(clause.claim, best)) < LEAST_SUPPORT:
                run = scene[next(self.concordance.best_runs(scene, {*stems(clause.claim)}, set(), kind))]
                if (own := self._support(clause.claim, run)) < LEAST_SUPPORT:
                    self.dropped[STRAY_CLAUSE] += 1
                    return clause.before, chance, best
                best = within(scene, min(best[0].start, run[0].start), max(best[-1].end, run[-1].end))
            chance = min(chance, own)
        return text, chance, best

    def _anchors(self, text: str, held: set[str], cited: Sequence[Sentence]) -> list[int]:
        main, trailing = split(text, self.people.pattern)
        parts = [held & {*stems(each)} for each in [main, *(clause.claim for clause in trailing)]]
        return [
            max(cited, key=lambda each: self.concordance.rarity(terms & {*stems(each.text)})).start
            for terms in [each for each in parts if each] or parts[:1]
        ]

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

    def _support(self, text: str, run: Sequence[Sentence]) -> float:
        first, last = run[0], run[-1]
        quoted = Span(chapter=first.chapter, start=first.start - first.spoken, end=last.end + last.spoken)
        return support(self.infer, show_passage(self.annotated, quoted), text)

    def _is_from_later(self, text: str, own: Sequence[Sentence], later: Sequence[Sentence] | None) -> bool:
        """A model that knows the book may tell what it remembers. Words find a suspect; a model compares."""
        if later is None:
            return False
        here, there = rerank(text, [" ".join(map(self.annotated.show, run)) for run in (own, later)])
        return bool(there >= LEAST_MATCH and there - here >= LEAST_LEAD)
