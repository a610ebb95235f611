"""Tells whether a sentence gives away someone or something from after the position."""

import numpy as np

from avatar.store.embedding import rerank
from avatar.store.search import Search
from avatar.story.view import View
from avatar.text.prose import content_words, plain, stem

CANDIDATES = 4  # windows on each side of the position
LEAST_MATCH = 1.0  # the cross-encoder's log-odds for the later passage
LEAST_LEAD = 2.0  # and its lead over every earlier one
RARE = 5.0  # in under 1 of 150 windows


def _match_on_each_side(view: View, search: Search, claim: str) -> tuple[float, float, list[str]]:
    """The best match up to the position, the best after it, and the later passages that were tried."""
    evidence, is_later = search.evidence(claim, view.story.end), search.chapters > view.position
    ranked = np.argsort(-evidence, kind="stable")
    before, after = (ranked[is_later[ranked] == side][:CANDIDATES] for side in (False, True))
    windows = (search.windows[number] for number in (*before, *after))
    texts = [plain(search.text[each.start : each.end]) for each in windows]
    earlier, later = np.split(rerank(claim, texts), [len(before)])
    return float(earlier.max(initial=-12)), float(later.max(initial=-12)), texts[len(before) :]


def is_later_event(view: View, search: Search, claim: str, *, is_prediction: bool) -> bool:
    """Nothing earlier can have told what will happen, so a prediction need only match what comes."""
    before, after, _ = _match_on_each_side(view, search, claim)
    return after >= LEAST_MATCH and (is_prediction or after - before >= LEAST_LEAD)


def later_answer(view: View, search: Search, question: str, *, is_of_future: bool) -> set[str]:
    """If a later passage answers a question best, the names and rare words with which it may do so."""
    before, after, texts = _match_on_each_side(view, search, question)
    if not (is_of_future or (after >= LEAST_MATCH and after - before >= LEAST_LEAD)):
        return set()
    names = view.story.names
    terms = {stem(word): word for word in content_words(" ".join(texts))}
    return {
        term for term, word in terms.items() if names.is_name(word) or search.keywords.rarity(term) >= RARE
    }
