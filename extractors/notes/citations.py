"""Finds, by its rare words and its people, the sentences that a note may rest on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log

from avatar.extractors.annotated_book import Sentence
from avatar.text.numbers import numbers_in
from avatar.text.prose import stems

EVIDENCE_WORDS = {"fact": 45, "summary": 130, "outcome": 110}
LATER_REACH = 2  # sentences each way


class Concordance:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.places: dict[str, list[int]] = defaultdict(list)  # the sentences that hold each word
        for number, sentence in enumerate(sentences):
            for term in {*stems(sentence.text)}:
                self.places[term].append(number)

    def rarity(self, terms: set[str]) -> float:
        size = len(self.sentences) + 1
        return sum(log(size / (len(self.places.get(term, ())) + 1)) for term in sorted(terms))

    def best_runs(
        self, sentences: Sequence[Sentence], terms: set[str], ids: set[str], kind: str
    ) -> Iterator[slice]:
        """Runs that do not overlap, those with most of a note's rare words and people first."""
        shared = [terms & {*stems(each.text), *numbers_in(each.text)} for each in sentences]
        people = [ids & {each.owner, *each.named} for each in sentences]
        runs = []
        for first, last, length in _runs(sentences, EVIDENCE_WORDS[kind]):
            score = self.rarity(set().union(*shared[first:last])) + 2 * len(set().union(*people[first:last]))
            lateness = 3 * last / len(sentences) * (kind == "outcome")
            # A fact stands in one place. A gist is better borne out by more.
            runs.append((score + lateness + length * (-0.02 if kind == "fact" else 0.01), first, last))
        while runs:
            _, first, last = max(runs)
            yield slice(first, last)
            runs = [
                run for run in runs if (run[2] <= first or run[1] >= last) and any(shared[run[1] : run[2]])
            ]

    def later_match(
        self, terms: set[str], held: set[str], ids: set[str], chapter: int
    ) -> Sequence[Sentence] | None:
        """The run after a chapter that has rarer words of a note than those `held` by its own passage."""
        near: dict[int, set[str]] = defaultdict(set)  # the note's words around each sentence
        for term in terms:
            for number in self.places.get(term, ()):
                for step in range(-LATER_REACH, LATER_REACH + 1):
                    near[number + step].add(term)
        suspects = [
            (weight, centre)
            for centre, shared in near.items()
            if len(shared) > 1 and (weight := self.rarity(shared)) > self.rarity(held)
        ]
        runs = (
            self.sentences[max(0, at - LATER_REACH) : at + LATER_REACH + 1]
            for _, at in sorted(suspects)[::-1]
        )
        return next((run for run in runs if run and run[0].chapter > chapter and _shows(run, ids)), None)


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
