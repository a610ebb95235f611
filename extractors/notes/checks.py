"""Checks each sentence of a reading against its passage, and finds the words that support it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.notes.people import MARK, People, ids_in
from avatar.extractors.spans import within
from avatar.extractors.ties.kinds import KIND_OF
from avatar.extractors.ties.statements import is_spoken_of
from avatar.schemas.record import Span
from avatar.store.embedding import rerank
from avatar.text.numbers import numbers_in
from avatar.text.prose import plain, stems, words

LONGEST = 400  # characters
LEAST_SUPPORT = {"fact": 0.4, "summary": 0.1, "outcome": 0.1}  # a gist may be in the model's own words
EVIDENCE_WORDS = {"fact": 45, "summary": 130, "outcome": 90}
LATER_REACH = 2  # sentences each way
LEAST_MATCH = 1.0  # the cross-encoder's log-odds for a later passage
LEAST_LEAD = 3.0  # and its lead over the note's own
LEAST_KEPT = 6  # words before a clause that is cut off

_TRAILING = re.compile(r", (?:\w+ing|while|with|despite|as|which)\b(?=([^,]*))")


@dataclass(frozen=True)
class Checked:
    text: str
    marked: str
    support: float
    sentences: Sequence[Sentence]
    anchor: int


def tidy(text: str) -> str:
    text = plain(text).rstrip(",; ")
    return text[:1].upper() + text[1:] + "." * text[-1:].isalnum()


class Checker:
    def __init__(self, annotated: AnnotatedBook) -> None:
        self.annotated, self.people = annotated, People(annotated)
        self.dropped: Counter[str] = Counter()
        self.places: dict[str, list[int]] = defaultdict(list)  # the sentences that hold each word
        for number, sentence in enumerate(annotated.sentences):
            for term in {*stems(sentence.text)}:
                self.places[term].append(number)

    def rarity(self, terms: set[str]) -> float:
        size = len(self.annotated.sentences) + 1
        return sum(log(size / (len(self.places.get(term, ())) + 1)) for term in sorted(terms))

    def check(self, text: str, kind: str, passage: Span) -> Checked | None:
        """None, and the reason counted, if the sentence fails."""
        source = self.annotated.text[passage.start : passage.end]
        text, near = self._trimmed(tidy(text), source), self.people.around(passage)
        marked = self.people.marked(text, passage.chapter, near)
        terms = set(stems(MARK.sub("", marked).replace("'s", "")))
        sentences = within(self.annotated.sentences, passage.start, passage.end)
        # "Her mother" in the text bears out "daughter" in a note.
        ties = (word for word in KIND_OF if word in text and is_spoken_of(KIND_OF[word], source))
        held = terms & set(stems(" ".join([source, *ties, *(numbers := numbers_in(source))])))
        support = len(held) / max(len(terms), 1)
        if not terms or len(text) > LONGEST or len(words(text)) < 3 or not sentences:
            fault = "empty or rambling"
        elif self.annotated.names.unmet(text, passage.chapter):
            fault = "names someone or something not yet in the book"
        elif not near.issuperset(ids_in(marked)) or self._invents_a_narrator(text, passage):
            fault = "names someone who is not in the passage"
        elif support < LEAST_SUPPORT[kind] and (kind == "fact" or len(terms) > 3 or not ids_in(marked)):
            fault = "strays from the passage"
        elif not {*re.findall(r"\d+", text)} <= numbers:
            fault = "gives a number that the passage does not"
        else:
            best = self._best_run(sentences, held, set(ids_in(marked)), EVIDENCE_WORDS[kind], kind)
            if not self._is_from_later(text, terms, held, set(ids_in(marked)), best, passage):
                anchor = max(best, key=lambda each: self.rarity(held & {*stems(each.text)})).start
                return Checked(text, marked, round(support, 2), best, anchor)
            fault = "tells of a later passage"
        self.dropped[fault] += 1
        return None

    def _trimmed(self, text: str, source: str) -> str:
        """A small model invents most in its trailing clauses, so each must be borne out by itself."""
        held = set(stems(source))
        for clause in _TRAILING.finditer(text):
            terms = set(stems(self.annotated.names.masked(clause[1], "")))
            if len(words(text[: clause.start()])) >= LEAST_KEPT and 2 * len(terms & held) < len(terms):
                self.dropped["a trailing clause strays from the passage"] += 1
                return f"{text[: clause.start()]}."
        return text

    def _invents_a_narrator(self, text: str, passage: Span) -> bool:
        """A small model calls a speaker so, when it cannot tell who they are."""
        return "narrator" in words(text.replace("'s", "")) and not self.annotated.narrator_at(passage.start)

    def _best_run(
        self, sentences: Sequence[Sentence], terms: set[str], ids: set[str], most_words: int, kind: str
    ) -> Sequence[Sentence]:
        """The shortest run that holds most of a note's rare words and people. An outcome is sought late."""
        shared = [terms & {*stems(each.text), *numbers_in(each.text)} for each in sentences]
        people = [ids & {each.owner, *each.named} for each in sentences]
        runs = []
        for first, last, length in _runs(sentences, most_words):
            score = self.rarity(set().union(*shared[first:last])) + 2 * len(set().union(*people[first:last]))
            lateness = 3 * last / len(sentences) * (kind == "outcome")
            # A fact stands in one place. A gist is better borne out by more.
            runs.append((score + lateness + length * (-0.02 if kind == "fact" else 0.01), first, last))
        _, first, last = max(runs)
        return sentences[first:last]

    def _is_from_later(
        self,
        text: str,
        terms: set[str],
        held: set[str],
        ids: set[str],
        own: Sequence[Sentence],
        passage: Span,
    ) -> bool:
        """A model that knows the book may tell what it remembers. Words find a suspect; a model compares."""
        sentences, reach = self.annotated.sentences, range(-LATER_REACH, LATER_REACH + 1)
        near: dict[int, set[str]] = defaultdict(set)  # the note's words around each sentence
        for term in terms:
            for number in self.places.get(term, ()):
                for step in reach:
                    near[number + step].add(term)
        suspects = [
            (weight, centre)
            for centre, shared in near.items()
            if len(shared) > 1 and (weight := self.rarity(shared)) > self.rarity(held)
        ]
        runs = (
            sentences[max(0, at - LATER_REACH) : at + LATER_REACH + 1] for _, at in sorted(suspects)[::-1]
        )
        suspect = next(
            (run for run in runs if run and run[0].chapter > passage.chapter and _shows(run, ids)), None
        )
        if suspect is None:
            return False
        here, later = rerank(text, [" ".join(map(self.annotated.show, run)) for run in (own, suspect)])
        return bool(later >= LEAST_MATCH and later - here >= LEAST_LEAD)


def _shows(sentences: Sequence[Sentence], ids: set[str]) -> bool:
    return not ids or any(ids & {each.owner, *each.named} for each in sentences)


def _runs(sentences: Sequence[Sentence], most_words: int) -> Iterator[tuple[int, int, int]]:
    lengths = [each.length for each in sentences]
    for first in range(len(sentences)):
        length = 0
        for last in range(first, len(sentences)):
            length += lengths[last]
            if last > first and (length > most_words or sentences[last].scene != sentences[first].scene):
                break
            yield first, last + 1, length
