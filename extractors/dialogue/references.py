"""Everything in the text that points at a person: names, descriptions and pronouns."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.lexicon import Gender
from avatar.extractors.dialogue.person_names import Name, NameSpan
from avatar.extractors.dialogue.tokens import EDGE, NARRATION, Tokens

Kind = Literal["name", "description", "pronoun", "narrator"]
Role = Literal["subject", "object", "owner", "address", "self"]  # "self": a speaker gives their own name

NOBODY = -1
LONGEST_DESCRIPTION = 4  # words after the determiner
PRONOUN_ROLES: dict[str, Role] = {
    **dict.fromkeys(("he", "she", "i"), "subject"),
    **dict.fromkeys(("him", "me"), "object"),
    **dict.fromkeys(("his", "her", "my"), "owner"),
}


@dataclass(slots=True, eq=False)
class Reference:
    first: int
    stop: int
    kind: Kind
    name: Name  # for a description, the determiner and the words after it
    gender: Gender = "unknown"
    role: Role = "object"
    person: int = NOBODY
    options: tuple[int, ...] = ()  # everyone whom the words could mean


class Finder:
    """Looks references up by position."""

    def __init__(self, references: list[Reference]) -> None:
        self.references = references
        self.firsts = [reference.first for reference in references]
        self.at = {reference.first: reference for reference in references}

    def within(self, first: int, stop: int) -> list[Reference]:
        return self.references[bisect_left(self.firsts, first) : bisect_left(self.firsts, stop)]


def find_references(tokens: Tokens, names: list[NameSpan]) -> list[Reference]:
    """In text order. Within speech, only names and forms of address."""
    name_at = {span.first: span for span in names}
    nouns = lex.PERSON_NOUNS | _speaking_nouns(tokens, name_at)
    references = []
    taken = 0
    for at, word in enumerate(tokens.lower):
        if at < taken:
            continue
        found = None
        if span := name_at.get(at):
            found = Reference(at, span.stop, "name", span.name)
        elif tokens.quote[at] != NARRATION:
            if word in lex.PERSON_NOUNS and _is_address(tokens, at, at + 1):
                found = Reference(at, at + 1, "description", Name("", (word,)), _gender(word))
        elif word in lex.DETERMINERS or word == "s":
            found = _description_at(tokens, at, nouns, name_at)
        if not found and word in PRONOUN_ROLES and tokens.quote[at] == NARRATION:
            gender = lex.PRONOUN_GENDER.get(word, "unknown")
            kind: Kind = "narrator" if gender == "unknown" else "pronoun"
            found = Reference(at, at + 1, kind, Name("", (word,)), gender, PRONOUN_ROLES[word])
        if found:
            if found.kind in ("name", "description"):
                found.role = _role(tokens, found)
            references.append(found)
            taken = found.stop
    return references


def _gender(noun: str) -> Gender:
    by_ending: Gender = "female" if noun.endswith("woman") else "male" if noun.endswith("man") else "unknown"
    return lex.NOUN_GENDER.get(noun.rpartition("-")[2], by_ending)


def _in_phrase(tokens: Tokens, at: int) -> bool:
    word = tokens.lower[at]
    is_being = (word, tokens.lower[at - 1]) == ("being", "the")
    if word in lex.PERSON_NOUNS or word in lex.VAGUE_NOUNS or is_being:
        return True
    closed = word in tokens.stop_words or word in lex.PREPOSITIONS
    return tokens.is_word(at) and not closed and word not in lex.SPEECH_VERBS and word != "s"


def _speaking_nouns(tokens: Tokens, name_at: dict[int, NameSpan]) -> set[str]:
    """Nouns that this book lets speak: "said the tinker"."""
    lower = tokens.lower
    nouns = set()
    for quoted in tokens.quote_ranges:
        at = quoted.stop + 1
        inverted = lower[at] in lex.SPEECH_VERBS and lower[at] not in ("told", "addressed", "called")
        at += inverted
        if tokens.quote[at] != NARRATION or tokens.words[at] not in lex.DETERMINERS:
            continue
        stop, limit = at + 1, at + LONGEST_DESCRIPTION
        while stop <= limit and _in_phrase(tokens, stop) and not lex.is_adverb(lower[stop]):
            stop += 1
        phrase = range(at + 1, stop)
        known = any(word in name_at or lower[word] in lex.PERSON_NOUNS for word in phrase)
        known |= lower[stop] in (",", "and", "but") and "voice" in lower[stop : stop + 4]  # a low, sad voice
        if phrase and not known and lower[stop] != "s" and (inverted or lower[stop] in lex.SPEECH_VERBS):
            nouns.add(lower[stop - 1])
    synonyms = [words for words in lex.SYNONYMS.values() if words & nouns]
    return {noun for noun in nouns if not noun.endswith("ing")}.union(*synonyms)


def _description_at(
    tokens: Tokens, first: int, nouns: frozenset[str], name_at: dict[int, NameSpan]
) -> Reference | None:
    lower = tokens.lower
    stop = 0
    for at in range(first + 1, first + 1 + LONGEST_DESCRIPTION):
        if at in name_at:
            return None  # "his sister Ada" is a name
        if not _in_phrase(tokens, at) or (stop and lower[at] not in nouns):
            break
        if lower[at] in nouns:
            stop = at + 1
        elif lower[at] in lex.IRREGULAR_VERBS:
            break
    if not stop:
        return None
    name = Name(lower[first], tuple(lower[first + 1 : stop]))
    return Reference(first, stop, "description", name, _gender(lower[stop - 1]))


def _is_address(tokens: Tokens, first: int, stop: int) -> bool:
    """Whether the words stand apart in a speech, as in "Come here, Ada.\""""
    lower = tokens.lower
    if tokens.is_word(stop) or first in tokens.nested:
        return False
    at = first - 1
    while lower[at] in lex.BEFORE_ADDRESS and first - at < 4:
        at -= 1
    if lower[stop] == "," and lower[stop + 1] in ("who", "whom", "whose"):
        return False
    return not tokens.is_word(at) or lower[at] in lex.CALLS


def _is_answer(tokens: Tokens, reference: Reference) -> bool:
    """A name said alone, just after someone has asked "who"."""
    lower, first, stop = tokens.lower, reference.first, reference.stop
    alone = lower[first - 1] == EDGE and lower[stop] in (",", ".") and lower[stop + 1] == EDGE
    return alone and {"who", "?"} <= set(lower[max(0, first - 12) : first])


def _is_introduction(tokens: Tokens, first: int) -> bool:
    """ "My name is Ada", even with a tag after "name"."""
    lower = tokens.lower
    if first in tokens.nested:
        return False
    if (lead := (lower[first - 2], lower[first - 1])) == (EDGE, "is"):
        return any(pair == ("my", "name") for pair in pairwise(lower[max(0, first - 16) : first]))
    return lead in lex.INTRODUCTIONS and (lead[0] != "name" or lower[first - 3] == "my")


def _role(tokens: Tokens, reference: Reference) -> Role:
    lower = tokens.lower
    if lower[reference.stop] == "s":
        return "owner"
    if tokens.quote[reference.first] != NARRATION:
        if _is_introduction(tokens, reference.first):
            return "self"
        addressed = _is_address(tokens, reference.first, reference.stop) and not _is_answer(tokens, reference)
        return "address" if addressed else "object"
    at = reference.first - 1
    while (lower[at] in lex.EPITHETS or lower[at] == "the") and reference.first - at < 4:
        at -= 1
    before, after = lower[at], lower[reference.stop]
    if before in lex.SPEECH_VERBS and lower[at - 1] == EDGE:
        return "subject"
    if after == "who" or (after, lower[reference.stop + 1]) == (",", "who"):
        return "subject"
    if before in lex.PREPOSITIONS and before not in ("for", "before", "after"):
        return "object"
    if tokens.opens_sentence(at + 1) or before == ";":
        return "subject"
    acts = lex.is_verb(after) or lex.is_adverb(after) or after in ("then", "now", "still", "never")
    goes_on = after == "," or (tokens.is_word(reference.stop) and lex.is_verb(lower[reference.stop + 1]))
    return "subject" if acts or (before in lex.BEFORE_SUBJECT and goes_on) else "object"
