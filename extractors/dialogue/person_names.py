"""Tells the names of people from those of places and things, by the words around them."""

from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.tokens import EDGE, NARRATION, Tokens


class Name(NamedTuple):
    """In lower case. The title is "" if there is none; "the Captain" has a title and no words."""

    title: str
    words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NameSpan:
    first: int
    stop: int
    name: Name


def personal_names(
    tokens: Tokens, spans: list[NameSpan], given: Container[Name] = (), *, on_own_evidence: bool = False
) -> set[Name]:
    """Those in `given` are known to be people."""
    evidence: dict[Name, Counter[str]] = defaultdict(Counter)
    for span in spans:
        evidence[span.name].update(_clues(tokens, span))
    words = Counter(word for span in spans for word in span.name.words)
    evidence = {name: clues for name, clues in evidence.items() if not _is_family(name, clues, words)}
    sure = {name for name, clues in evidence.items() if name in given or _is_person(name, clues)}
    if on_own_evidence:
        return sure
    known = {word for name in sure if name.title or len(name.words) > 1 for word in name.words}
    bare = (name for name in sure if len(name.words) == 1 and not name.title)
    alone = {name.words[0] for name in bare if not _is_mostly_thing(evidence[name])}
    likely = (name for name, clues in evidence.items() if name.words and not _is_mostly_thing(clues))
    return sure | {name for name in likely if _shares_a_name(name, known, alone)}


def _is_family(name: Name, clues: Counter[str], words: Counter[str]) -> bool:
    """ "the Miss Hales"."""
    last = name.words[-1] if name.words else ""
    singular = words[last.removesuffix("s")] or (last.endswith("es") and words[last.removesuffix("es")])
    return last.endswith("s") and singular > 0 and clues["article"] * 4 >= clues["all"] > clues["speaks"] * 5


def _is_mostly_thing(clues: Counter[str]) -> bool:
    return (clues["place"] * 2 + clues["article"]) * 3 > clues["all"]


def _shares_a_name(name: Name, known: set[str], alone: set[str]) -> bool:
    first, last = name.words[0], name.words[-1]
    if len(name.words) == 1:
        return first in known and first not in lex.PLACE_NOUNS
    return last in alone or (first in alone and last not in lex.PLACE_NOUNS)


def _clues(tokens: Tokens, span: NameSpan) -> list[str]:
    lower = tokens.lower
    before, after = lower[span.first - 1], lower[span.stop]
    clues = ["all"]
    clues += ["introduced"] * (
        (lower[span.first - 2], before) in lex.INTRODUCTIONS - {("i", "am"), ("i", "m")}
        or (before in ("him", "her", "himself", "herself") and lower[span.first - 2] in lex.NAMING)
    )
    clues += ["opens"] * tokens.opens_sentence(span.first)
    article = before in ("the", "a", "an")
    if tokens.quote[span.first] == NARRATION:
        lead = span.first - 1 - article
        inverted = lower[lead] in lex.SPEECH_VERBS and lower[lead - 1] == EDGE
        if inverted or (after in lex.SPEECH_VERBS and (lower[lead] == EDGE or after == "said")):
            clues.append("speaks")
    elif before == "said" and not tokens.is_word(span.first - 2):  # in a tale within a speech
        clues.append("speaks")
    elif before in (",", EDGE, "dear") and after in ",.?!" and (before == "," or after == ","):
        clues.append("called")
    if before not in lex.PREPOSITIONS and (after in lex.HUMAN_VERBS or after in lex.SPEECH_VERBS):
        clues.append("acts")
    if after == "s" or after == "who" or (after == "," and lower[span.stop + 1] == "who"):
        clues.append("owns")
    follows_verb = lex.is_verb(lower[span.first - 2])
    if article:
        clues.append("article")
    elif after != "s" and (before == "in" or (before in lex.PLACE_PREPOSITIONS and not follows_verb)):
        clues.append("place")
    return clues


def _is_person(name: Name, clues: Counter[str]) -> bool:
    count = clues["all"]
    if (clues["introduced"] and name.words) or clues["speaks"] * 25 >= count:
        return True
    if not name.words:
        return clues["acts"] >= 2
    last = name.words[-1]
    if not name.title and len(name.words) == 1 and last.startswith("st."):
        return clues["acts"] >= 2
    if name.title:
        named_after = len(name.words) > 1 and last in lex.PLACE_NOUNS
        plain = name.title in lex.EVERYDAY_TITLES
        return plain or not (named_after or clues["article"] * 2 > count)
    if clues["place"] * 5 > count or (last in lex.PLACE_NOUNS and name.words[0] not in lex.GIVEN_GENDER):
        return False
    if clues["article"] * 3 > count:
        return clues["acts"] >= 3 and not last.endswith("s")
    if name.words[0] in lex.GIVEN_GENDER:
        return len(name.words) == 1 or last not in lex.PLACE_NOUNS
    score = 2 * clues["acts"] + clues["called"] + clues["owns"]
    is_active = clues["acts"] > 0 or (clues["called"] > 1 and clues["opens"] < count - 1)
    return score >= 2 and score * 6 >= count and is_active
