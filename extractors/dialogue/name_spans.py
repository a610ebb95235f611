"""Finds the proper names of a book by its own use of capitals."""

import re
from bisect import bisect_left
from collections import Counter

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.person_names import Name, NameSpan, personal_names
from avatar.extractors.dialogue.tokens import EDGE, NARRATION, PADDING, Tokens

LONGEST_NAME = 5  # words


def find_names(tokens: Tokens) -> list[NameSpan]:
    """Every mention of a person's name."""
    proper, doubtful = _proper_words(tokens)
    labelled = _labels(tokens)
    proper |= {word for span in labelled.values() for word in span.name.words}
    spans, at = [], 0
    while at < len(tokens.words):
        span = labelled.get(at)
        is_capital = not span and tokens.words[at][0].isupper()
        if is_capital and (tokens.lower[at] not in doubtful or _could_be_name(tokens, at)):
            span = _name_at(tokens, at, proper)
        if span:
            spans.append(span)
        at = span.stop if span else at + 1
    spans = _part_neighbours(tokens, spans, personal_names(tokens, spans, on_own_evidence=True))
    people = personal_names(tokens, spans, {span.name for span in labelled.values()})
    return _mended(tokens, [span for span in spans if span.name in people])


def _labels(tokens: Tokens) -> dict[int, NameSpan]:
    """The names before the speeches of a script, by their first token."""
    spans = {}
    for label in {quote.label for quote in tokens.quotes if quote.label}:
        first = bisect_left(tokens.starts, label[0], PADDING)
        first += tokens.words[first] == EDGE
        words = tokens.lower[first : bisect_left(tokens.starts, label[1])]
        title = words[0] if words[0] in lex.TITLES else ""
        spans[first] = NameSpan(first, first + len(words), Name(title, tuple(words[bool(title) :])))
    return spans


def _mended(tokens: Tokens, spans: list[NameSpan]) -> list[NameSpan]:
    """A stray plural or "lady Ada" is a slip, and "Mrs. F." is the last Mrs. F-something."""
    counts = Counter(span.name for span in spans)
    latest: dict[Name, Name] = {}
    mended = []
    for span in spans:
        name = title, words = span.name
        before = tokens.lower[span.first - 1]
        if not title and before in lex.NOBLE and counts[Name(before, words)] >= 5:
            mended.append(NameSpan(span.first - 1, span.stop, Name(before, words)))
            continue
        if len(words) == 1 == len(words[0]):
            name = latest.get(span.name, name)
        elif words:
            singular = Name(title, (*words[:-1], words[-1].removesuffix("s")))
            name = singular if counts[span.name] <= 2 and counts[singular] >= 5 else name
            latest[Name(title, (words[-1][0],))] = Name(*name)
        mended.append(NameSpan(span.first, span.stop, Name(*name)))
    return mended


def _proper_words(tokens: Tokens) -> tuple[set[str], set[str]]:
    """Words whose capital is their own, and those among them that are common words as well."""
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
    proper |= {word for word in likely if not small[word]}
    proper -= tokens.stop_words - {"will", "may"}
    return proper, {word for word in proper if small[word] > capital[word] and word not in lex.TITLES}


def _could_be_name(tokens: Tokens, at: int) -> bool:
    """ "Will" and "Small" open sentences as common words too."""
    following = tokens.lower[at + 1]
    called = following in (",", "!") and tokens.lower[at] in lex.GIVEN_GENDER
    return _inside_sentence(tokens, at) or lex.is_verb(following) or following == "s" or called


def _part_neighbours(tokens: Tokens, spans: list[NameSpan], people: set[Name]) -> list[NameSpan]:
    """In "when she reached Bath Ada slept", two names only stand side by side."""
    counts = Counter(span.name for span in spans)
    titled = {word for name in people if name.title for word in name.words}
    parted = []
    for span in spans:
        title, words = span.name
        halves = [Name(title, words[:1]), Name("", words[1:])]
        if len(words) == 2 == span.stop - span.first - bool(title) and counts[span.name] <= 2:
            is_thing = [
                half.words[0] in lex.NOT_NAMES
                or (counts[half] >= 4 and half not in people and half.words[0] not in titled)
                for half in halves
            ]
            is_thing.append(words[0] in lex.MONTHS and tokens.lower[span.first - 1] in lex.PREPOSITIONS)
            if any(is_thing) and counts[halves[0]] + counts[halves[1]] >= 5:
                last = span.stop - 1
                parted += [NameSpan(span.first, last, halves[0]), NameSpan(last, span.stop, halves[1])]
                continue
        parted.append(span)
    return parted


def _inside_sentence(tokens: Tokens, at: int) -> bool:
    before = tokens.words[at - 1]
    return (before[0].isalnum() or before in ",;") and (at in tokens.nested) == (at - 1 in tokens.nested)


def _acts(tokens: Tokens, at: int) -> bool:
    verb = tokens.lower[at + 1]
    return tokens.quote[at] == NARRATION and (verb in lex.SPEECH_VERBS or verb in lex.HUMAN_VERBS)


def _name_at(tokens: Tokens, first: int, proper: set[str]) -> NameSpan | None:
    words, lower = tokens.words, tokens.lower
    at, title = first, ""
    if lower[at] in lex.EPITHETS and (words[at + 1][0].isupper() or lower[at] not in proper):
        return None
    while lower[at] in lex.TITLES and words[at][0].isupper() and at - first < 3:
        if title and not words[at + 1][0].isupper():
            break  # "Mr. King"
        title, at = lower[at], at + 1
        if title in lex.PLAIN_MALE and not words[at + 1][0].isupper():
            break  # "Mr. Bishop"
    if title in lex.OF_A_PLACE and lower[at] == "of" and lower[at + 1] in proper and words[at + 1].istitle():
        return NameSpan(first, at + 2, Name(title, (lower[at + 1],)))
    start = at
    addressed = title in lex.EVERYDAY_TITLES and title != "m"
    if addressed and words[at].istitle() and not _is_common(tokens, lower[at]):
        at += 1  # after "Miss", even "Violet" is a name
    while at - start < LONGEST_NAME and _in_name(tokens, at, proper, bool(title) or at > start):
        at += 1
    parts = _without_particles(lower[start:at])
    if not parts:
        stands_alone = title and lower[first - 1] == "the" and title not in lex.NOT_NAMES
        return NameSpan(first, at, Name(title, ())) if stands_alone else None
    if not title and len(parts) == 1 == at - first and not _is_name_alone(tokens, first):
        return None
    return NameSpan(first, at, Name(title, parts))


def _is_common(tokens: Tokens, word: str) -> bool:
    return word in tokens.stop_words or word in lex.TITLES or word in lex.NOT_NAMES


def _without_particles(words: list[str]) -> tuple[str, ...]:
    """ "de Vere" is "Vere", but "St. John" is not "John"."""
    joined = re.sub(r"\b(?:st|saint) ", "st.", " ".join(words)).replace("-the-", " ").split()
    return tuple(word for word in joined if word not in lex.PARTICLES) or tuple(joined)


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
    word = tokens.lower[at]
    is_title = word == "grace" and tokens.lower[at - 1] in ("your", "his", "her")
    return word not in lex.NOT_NAMES and not is_title
