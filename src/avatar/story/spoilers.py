"""Tells whether a sentence gives away someone or something from after the position."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from avatar.store.embedding import rerank
from avatar.store.search import Search
from avatar.story.view import View
from avatar.text.prose import content_words, plain, stem, stems

CANDIDATES = 4  # windows on each side of the position
LEAST_MATCH = 1.0  # the cross-encoder's log-odds for the later passage
LEAST_LEAD = 2.0  # and its lead over every earlier one
RARE = 5.0  # in under 1 of 150 windows
AROUND = 2  # windows each way, in which an answer's names may stand


class Match(NamedTuple):
    score: float
    windows: list[int]  # those that were tried


def _match_on_each_side(view: View, search: Search, claim: str) -> tuple[Match, Match]:
    """How well the best window up to the position matches a claim, and the best one after it."""
    evidence, is_later = search.evidence(claim, view.story.end), search.chapters > view.position
    ranked = np.argsort(-evidence, kind="stable")
    before, after = (ranked[is_later[ranked] == side][:CANDIDATES].tolist() for side in (False, True))
    scores = rerank(claim, [_text(search, [number]) for number in (*before, *after)])
    earlier, later = (float(each.max(initial=-12)) for each in np.split(scores, [len(before)]))
    return Match(earlier, before), Match(later, after)


def _text(search: Search, numbers: Iterable[int]) -> str:
    return " ".join(plain(search.text[search.windows[n].start : search.windows[n].end]) for n in numbers)


def is_later_event(
    view: View, search: Search, claim: str, recalled: Sequence[str], *, is_prediction: bool
) -> bool:
    """Nothing earlier can have told what will happen, so a prediction need only match what comes.

    A plan or an event that the character has `recalled` is not later, however often the book repeats it.
    """
    before, after = (each.score for each in _match_on_each_side(view, search, claim))
    if after < LEAST_MATCH or not (is_prediction or after - before >= LEAST_LEAD):
        return False
    return not recalled or bool(rerank(claim, list(recalled)).max() < after)


def later_answer(view: View, search: Search, question: str, recalled: str, *, is_of_future: bool) -> set[str]:
    """If a later passage answers a question best, the names and rare words with which it may do so.

    What the character has `recalled` is free to say, where that may be an answer too.
    """
    before, after = _match_on_each_side(view, search, question)
    if not (is_of_future or (after.score >= LEAST_MATCH and after.score - before.score >= LEAST_LEAD)):
        return set()
    near = {number + step for number in after.windows for step in range(-AROUND, AROUND + 1)}
    later = _text(search, sorted(near & {*np.flatnonzero(search.chapters > view.position).tolist()}))
    telling = {
        stem(word)
        for word in content_words(later)
        if view.story.names.is_name(word) or search.keywords.rarity(stem(word)) >= RARE
    }
    is_known = before.score >= LEAST_MATCH and not is_of_future
    return telling - {
        *stems(f"{question} {recalled} {_text(search, before.windows)}" if is_known else question)
    }
