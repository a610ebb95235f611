"""Tells whether a sentence gives away someone or something from after the position."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avatar.store.search import Search
from avatar.story.note_search import NoteSearch
from avatar.story.view import View
from avatar.text.prose import content_words, plain, stem, stems

CANDIDATES = 4  # windows, and as many notes, on each side of the position
FOR_A_QUESTION = 6  # its answer shares fewer of its words
LEAST_MATCH = 1.0  # the cross-encoder's log-odds for what comes later
LEAST_LEAD = 2.0  # and its lead over everything earlier
RARE = 5.0  # in under 1 of 150 windows
AROUND = 2  # windows each way, in which an answer's names may stand


class Match(NamedTuple):
    score: float
    in_text: float  # that of the windows alone; a note can match by its names
    windows: list[int]  # those that were tried
    notes: list[str]


class Spoilers:
    def __init__(self, view: View, search: Search) -> None:
        self.view, self.search = view, search

    def is_later_event(self, claim: str, recalled: Sequence[str], *, is_prediction: bool) -> bool:
        """Nothing earlier can have told what will happen, so a prediction need only match what comes.

        A plan or an event that the character has `recalled` is not later, however often the book repeats it.
        """
        before, after = self._match_on_each_side(claim)
        given = float(self.search.relevance(claim, recalled).max(initial=-12))
        leads = after.score >= max(LEAST_MATCH, max(before.score, given) + LEAST_LEAD)
        return leads or (is_prediction and after.in_text >= max(LEAST_MATCH, given))

    def may_be_later(self, claim: str) -> bool:
        """A wider net, for when a model can clear what is caught."""
        before, after = self._match_on_each_side(claim)
        return after.score >= max(0, before.score)

    def later_answer(self, question: str, recalled: str, *, is_of_future: bool) -> set[str]:
        """If a later passage answers a question best, the names and rare words with which it may do so.

        What the character has `recalled` is free to say, where that may be an answer too.
        """
        view, search = self.view, self.search
        before, after = self._match_on_each_side(question, FOR_A_QUESTION)
        if not (is_of_future or (after.score >= LEAST_MATCH and after.score - before.score >= LEAST_LEAD)):
            return set()
        near = {number + step for number in after.windows for step in range(-AROUND, AROUND + 1)}
        later = self._text(sorted(near & {*np.flatnonzero(self._is_later).tolist()}))
        telling = {
            stem(word)
            for word in content_words(" ".join([later, *after.notes[:1]]))
            if view.story.names.is_name(word) or search.keywords.rarity(stem(word)) >= RARE
        }
        is_known = before.score >= LEAST_MATCH and not is_of_future
        known = [recalled, self._text(before.windows), *before.notes] if is_known else []
        return telling - {*stems(" ".join([question, *known]))}

    @cached_property
    def _is_later(self) -> NDArray[np.bool_]:
        return np.array([window.end for window in self.search.windows]) > self.view.read_to

    @cached_property
    def _notes(self) -> list[NoteSearch]:
        """Up to the position, and on what has not been read."""
        view = self.view
        before = [note for row in view.notes for note in row.notes]
        later = (note for row in view.story.notes if row.chapter > view.position for note in row.notes)
        after = [note for note in later if note.evidence.end > view.read_to]
        return [NoteSearch(view, before), NoteSearch(view, after)]

    def _match_on_each_side(self, claim: str, count: int = CANDIDATES) -> list[Match]:
        """How well the best window or note up to the position matches a claim, and the best one after it."""
        ranked = np.argsort(-self.search.evidence(claim, self.view.story.end), kind="stable")
        is_later = self._is_later[ranked]
        matches = []
        for side in (False, True):
            windows = ranked[is_later == side][:count].tolist()
            notes = [note.text for note in self._notes[side].best(claim, count)]
            scores = self.search.relevance(claim, [*(self._text([number]) for number in windows), *notes])
            best, in_text = (float(each.max(initial=-12)) for each in (scores, scores[: len(windows)]))
            matches.append(Match(best, in_text, windows, notes))
        return matches

    def _text(self, numbers: Iterable[int]) -> str:
        windows = (self.search.windows[number] for number in numbers)
        return " ".join(plain(self.search.text[each.start : each.end]) for each in windows)
