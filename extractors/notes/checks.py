"""Checks each sentence of a reading against its passage, and finds the words that support it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.notes.citations import Concordance
from avatar.extractors.notes.clauses import parts_adjectives
from avatar.extractors.notes.entailment import Infer
from avatar.extractors.notes.evidence import EvidenceFinder, Supported
from avatar.extractors.notes.passages import narrator_in
from avatar.extractors.notes.people import MARK, People, ids_in
from avatar.extractors.spans import within
from avatar.extractors.ties.kinds import KIND_OF
from avatar.extractors.ties.statements import is_spoken_of
from avatar.schemas.record import Span
from avatar.store.embedding import rerank
from avatar.text.numbers import numbers_in
from avatar.text.prose import plain, stems, words

LONGEST = 400  # characters
LEAST_WORDS = {"fact": 0.4, "summary": 0.1, "outcome": 0.1}  # a gist may be in the model's own words
LEAST_MATCH = 1.0  # the cross-encoder's log-odds for a later passage
LEAST_LEAD = 3.0  # and its lead over the note's own
LEAST_KEPT = 6  # words before a clause that is cut off
STRAY_CLAUSE = "a trailing clause strays from the passage"

_TRAILING = re.compile(r", (?:\w+ing|\w+ed|known|while|with|despite|as|which)\b(?=([^,]*))")


@dataclass(frozen=True)
class Checked(Supported):
    marked: str


def tidy(text: str) -> str:
    text = plain(text).rstrip(",; ")
    return text[:1].upper() + text[1:] + "." * text[-1:].isalnum()


class Checker:
    def __init__(self, annotated: AnnotatedBook, infer: Infer) -> None:
        self.annotated, self.people = annotated, People(annotated)
        self.concordance = Concordance(annotated.sentences)
        self.finder = EvidenceFinder(self.people, self.concordance, infer)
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
            found = self.finder.find(text, kind, sentences, held, ids)
            later = self.concordance.later_match(terms, held, ids, passage.chapter)
            if self._is_from_later(text, found.sentences, later):
                fault = "tells of a later passage"
            else:
                if found.text != text:
                    self.dropped[STRAY_CLAUSE] += 1
                    marked = self.people.marked_on(found.text, passage)
                return Checked(**vars(found), marked=marked)
        self.dropped[fault] += 1
        return None

    def _trimmed(self, text: str, source: str) -> str:
        """A small model invents most in its trailing clauses, so each must be borne out by itself."""
        held = set(stems(source))
        for clause in (each for each in _TRAILING.finditer(text) if not parts_adjectives(text, each.start())):
            terms = set(stems(self.annotated.names.masked(clause[1], "")))
            if len(words(text[: clause.start()])) >= LEAST_KEPT and 2 * len(terms & held) < len(terms):
                self.dropped[STRAY_CLAUSE] += 1
                return f"{text[: clause.start()]}."
        return text

    def _invents_a_narrator(self, text: str, passage: Span) -> bool:
        """A small model calls a speaker so, when it cannot tell who they are."""
        return "narrator" in words(text.replace("'s", "")) and not narrator_in(self.annotated, passage)

    def _is_from_later(self, text: str, own: Sequence[Sentence], later: Sequence[Sentence] | None) -> bool:
        """A model that knows the book may tell what it remembers. Words find a suspect; a model compares."""
        if later is None:
            return False
        here, there = rerank(text, [" ".join(map(self.annotated.show, run)) for run in (own, later)])
        return bool(there >= LEAST_MATCH and there - here >= LEAST_LEAD)
