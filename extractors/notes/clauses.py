"""Splits a sentence that a model wrote into claims, since an entailment model forgives one false clause."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from avatar.text.prose import stems, words

LEAST_MAIN_WORDS = 3

_LINK = "and|but|then|while|as|with|despite|who|which|only"
_OPENER = rf", (?:(?P<link>{_LINK}) |(?:[a-z]+ly |further |thus )?(?=[a-z]+ing\b))"
_CLAUSE = re.compile(rf"{_OPENER}(?P<body>[^,]+?)\.?$")
_ADJECTIVES = re.compile(r"\ban? [a-z]+(?P<comma>,) [a-z]+(?:ing|ed) (?P<next>[a-z]+)")
_LIST_ITEM = re.compile(r", (?!(?:his|her|their|the|an?|[a-z]+ing)\b)[a-z]+(?: [a-z]+)?$")
_HAS_SUBJECT = re.compile(r"[A-Z]|(?:he|she|they|it|his|her|their|its|the|an?)\b")


@dataclass(frozen=True)
class Clause:
    before: str  # the sentence, cut off in front of this clause
    claim: str  # the clause as a sentence of its own, for the checker alone


def split(text: str, names: re.Pattern[str]) -> tuple[str, list[Clause]]:
    """The main clause, and those that trail it. One between commas is part of the main clause."""
    trailing = list(_from_the_end(text, names))[::-1]
    return (trailing[0].before if trailing else text), trailing


def parts_adjectives(text: str, comma: int) -> bool:
    """Whether a comma is like that of "a brief, surprising visit", where no clause begins."""
    return any(each.start("comma") == comma and stems(each["next"]) for each in _ADJECTIVES.finditer(text))


def _ends_a_list(text: str, clause: re.Match[str]) -> bool:
    """As in "its origin, purpose, and fall"."""
    return clause["link"] == "and" and bool(_LIST_ITEM.search(text, 0, clause.start()))


def _from_the_end(text: str, names: re.Pattern[str]) -> Iterator[Clause]:
    while (found := _CLAUSE.search(text)) and len(words(text[: found.start()])) >= LEAST_MAIN_WORDS:
        if parts_adjectives(text, found.start()) or _ends_a_list(text, found):
            return
        text, body = f"{text[: found.start()]}.", found["body"]
        if not _HAS_SUBJECT.match(body):
            named = names.findall(text) or ["Someone"]
            subject = {"who": named[-1], "which": "It"}.get(found["link"], named[0])
            body = f"{subject} {'is ' * body.split()[0].endswith('ing')}{body}"
        yield Clause(text, f"{body[:1].upper()}{body[1:]}.")
