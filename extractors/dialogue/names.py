"""Finds proper names, and tells people from places and things."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.tokens import EDGE, NARRATION, Tokens

LONGEST_NAME = 5  # words


class Name(NamedTuple):
    """In lower case. The title is "" if there is none; "the Captain" has a title and no words."""

    title: str
    words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NameSpan:
    first: int
    stop: int
    name: Name


def find_names(tokens: Tokens) -> list[NameSpan]:
    """Every mention of a person's name."""
    proper = _proper_words(tokens)
    spans, at = [], 0
    while at < len(tokens.words):
        span = _name_at(tokens, at, proper) if tokens.words[at][0].isupper() else None
        if span:
            spans.append(span)
        at = span.stop if span else at + 1
    people = _personal_names(tokens, spans)
    return [span for span in spans if span.name in people]


def _proper_words(tokens: Tokens) -> set[str]:
    """Words whose capital is their own, and not only that of a sentence's first word."""
    capital: Counter[str] = Counter()
    small: Counter[str] = Counter()
    likely = set()
    for at, (word, lower) in enumerate(zip(tokens.words, tokens.lower, strict=True)):
        if word[0].islower():
            small[lower] += 1
        elif word[0].isupper() and not word.isupper():
            if _inside_sentence(tokens, at):
                capital[lower] += 1
            elif lower in lex.GIVEN_GENDER or _acts(tokens, at):
                likely.add(lower)
    proper = {word for word, count in capital.items() if count >= 3 or count * 2 > small[word]}
    proper = {word for word in proper if word not in tokens.stop_words or word in ("will", "may", "bill")}
    return proper | {word for word in likely if not small[word] and word not in tokens.stop_words}


def _inside_sentence(tokens: Tokens, at: int) -> bool:
    before = tokens.words[at - 1]
    return (before[0].isalnum() or before in ",;") and (at in tokens.nested) == (at - 1 in tokens.nested)


def _acts(tokens: Tokens, at: int) -> bool:
    verb = tokens.lower[at + 1]
    return tokens.quote[at] == NARRATION and (verb in lex.SPEECH_VERBS or verb in lex.HUMAN_VERBS)


def _name_at(tokens: Tokens, first: int, proper: set[str]) -> NameSpan | None:
    words, lower = tokens.words, tokens.lower
    at, title = first, ""
    if lower[at] in lex.EPITHETS and words[at + 1][0].isupper():
        return None
    while lower[at] in lex.TITLES and words[at][0].isupper() and at - first < 3:
        if title and not words[at + 1][0].isupper():
            break  # "Mr. King"
        title, at = lower[at], at + 1
    start = at
    while at - start < LONGEST_NAME and _in_name(tokens, at, proper, bool(title) or at > start):
        at += 1
    parts = tuple(word for word in lower[start:at] if word not in lex.PARTICLES) or tuple(lower[start:at])
    if not parts:
        stands_alone = title and lower[first - 1] == "the" and title not in lex.NOT_NAMES
        return NameSpan(first, at, Name(title, ())) if stands_alone else None
    if not title and len(parts) == 1 and not _is_name_alone(tokens, first):
        return None
    return NameSpan(first, at, Name(title, parts))


def _in_name(tokens: Tokens, at: int, proper: set[str], begun: bool) -> bool:
    word, lower = tokens.words[at], tokens.lower[at]
    leads_on = tokens.words[at + 1][0].isupper() and tokens.lower[at + 1] in proper
    if lower in lex.PARTICLES and leads_on and (begun or word[0].isupper()):
        return True
    if len(word) == 1:
        return word.isupper() and word not in "AIO" and leads_on
    if begun and (lower in lex.TITLES and leads_on or lower in lex.EPITHETS):
        return False
    if word.isupper():
        return lower in proper and lower not in tokens.stop_words
    return word[0].isupper() and lower in proper


def _is_name_alone(tokens: Tokens, at: int) -> bool:
    """ "Will" and "May" open questions as well."""
    word, following = tokens.lower[at], tokens.lower[at + 1]
    if word in tokens.stop_words and not _inside_sentence(tokens, at):
        return lex.is_verb(following) or following in (",", "s", "!")
    return word not in lex.NOT_NAMES or word == "grace" and tokens.lower[at - 1] not in ("your", "his", "her")


def _personal_names(tokens: Tokens, spans: list[NameSpan]) -> set[Name]:
    evidence: dict[Name, Counter[str]] = defaultdict(Counter)
    for span in spans:
        evidence[span.name].update(_clues(tokens, span))
    sure = {name for name, clues in evidence.items() if _is_person(name, clues)}
    known = {word for name in sure if name.title or len(name.words) > 1 for word in name.words}
    known_alone = {name.words[0] for name in sure if len(name.words) == 1 and not evidence[name]["article"]}
    for name, clues in evidence.items():
        if name in sure or not name.words or (clues["place"] + clues["article"]) * 3 > clues["all"]:
            continue
        first, last = name.words[0], name.words[-1]
        if len(name.words) == 1 and first in known:
            sure.add(name)
        elif len(name.words) > 1 and (last in known_alone or first in known_alone):
            if last not in lex.PLACE_NOUNS or last in known_alone:
                sure.add(name)
    return sure


def _clues(tokens: Tokens, span: NameSpan) -> list[str]:
    lower = tokens.lower
    before, after = lower[span.first - 1], lower[span.stop]
    clues = ["all"]
    article = before in ("the", "a", "an")
    if tokens.quote[span.first] == NARRATION:
        lead = span.first - 1 - article
        inverted = lower[lead] in lex.SPEECH_VERBS and lower[lead - 1] == EDGE
        if inverted or (after in lex.SPEECH_VERBS and (lower[lead] == EDGE or after == "said")):
            clues.append("speaks")
    elif before in (",", EDGE, "dear") and after in ",.?!" and (before == "," or after == ","):
        clues.append("called")
    if before not in lex.PREPOSITIONS and (after in lex.HUMAN_VERBS or after in lex.SPEECH_VERBS):
        clues.append("acts")
    if after == "s" or after == "who" or (after == "," and lower[span.stop + 1] == "who"):
        clues.append("owns")
    if article:
        clues.append("article")
    elif before in lex.PLACE_PREPOSITIONS and after != "s" and not lex.is_verb(lower[span.first - 2]):
        clues.append("place")
    elif before == "in" and after != "s":
        clues.append("place")
    return clues


def _is_person(name: Name, clues: Counter[str]) -> bool:
    count = clues["all"]
    if clues["speaks"] and clues["speaks"] * 25 >= count:
        return True
    if not name.words:
        return clues["acts"] >= 2
    last = name.words[-1]
    if name.title:
        named_after = (
            len(name.words) > 1 and last in lex.PLACE_NOUNS and name.words[0] not in lex.GIVEN_GENDER
        )
        plain = name.title in lex.PLAIN_MALE | lex.MARRIED | lex.UNMARRIED
        return plain or not (named_after or clues["article"] * 2 > count)
    if clues["place"] * 5 > count or (last in lex.PLACE_NOUNS and name.words[0] not in lex.GIVEN_GENDER):
        return False
    if clues["article"] * 3 > count:
        return clues["acts"] >= 3 and not last.endswith("s")
    if name.words[0] in lex.GIVEN_GENDER:
        return len(name.words) == 1 or last not in lex.PLACE_NOUNS
    score = 2 * clues["acts"] + clues["called"] + clues["owns"]
    return score >= 2 and score * 6 >= count and (clues["acts"] > 0 or clues["called"] > 1)
