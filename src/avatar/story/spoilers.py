"""Tells whether a sentence gives away someone or something from after the position."""

import numpy as np

from avatar.store.embedding import rerank
from avatar.store.search import Search
from avatar.story.view import View
from avatar.text.prose import plain

CANDIDATES = 4  # windows on each side of the position
LEAST_MATCH = 1.0  # the cross-encoder's log-odds for the later passage
LEAST_LEAD = 2.0  # and its lead over every earlier one


def _match_on_each_side(view: View, search: Search, claim: str) -> tuple[float, float]:
    """How well the best passage up to the position matches a claim, and the best one after it."""
    evidence, is_later = search.evidence(claim, view.story.end), search.chapters > view.position
    ranked = np.argsort(-evidence, kind="stable")
    before, after = (ranked[is_later[ranked] == side][:CANDIDATES] for side in (False, True))
    windows = (search.windows[number] for number in (*before, *after))
    scores = rerank(claim, [plain(search.text[each.start : each.end]) for each in windows])
    return float(scores[: len(before)].max(initial=-12)), float(scores[len(before) :].max(initial=-12))


def is_later_event(view: View, search: Search, claim: str, *, is_prediction: bool) -> bool:
    """Nothing earlier can have told what will happen, so a prediction need only match what comes."""
    before, after = _match_on_each_side(view, search, claim)
    return after >= LEAST_MATCH and (is_prediction or after - before >= LEAST_LEAD)
