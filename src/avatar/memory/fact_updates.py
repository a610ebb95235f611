"""Reads a correction such as "he is Moss, not Pip" against the facts on file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from avatar.memory import cues
from avatar.memory.statements import COMMONPLACE, is_about_user, kind_of, topic_of
from avatar.schemas.user import Memory
from avatar.store.users.terms import KOREAN_ENDING, terms

_WORDS = r"(?-i:[A-Z][\w-]*(?: [A-Z][\w-]*){0,3}|[\w-]+)"
_OLD, _NEW = rf"(?:an? |in |called |named )?(?P<old>{_WORDS})", rf"(?P<new>{_WORDS})"
_IS = r"(?:he|she|it|they|(?:his|her|its|the|my) name|i)(?:['’]s|['’]m|['’]re| is| am| are| meant)"
_SWAPS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_NEW}(?P<denial>\W{{0,3}} (?:and )?\(?not {_OLD}\)?)\W*$",
        rf"(?:\bnot|n['’]t) {_OLD}[,;.]? (?:but |{_IS} )?(?:an? |in |called |named )?{_NEW}\W*$",
        r"\b(?P<old>\w+?)[이가]? (?:아니라|아니고|말고) (?P<new>\w+)",
    )
]
_OPENS_WITH_IS = re.compile(rf"(?:{_IS} |not |(?:he|she|it) isn|\w+,? not )", re.IGNORECASE)
_RENAMING = re.compile(
    rf"(?:(?:he|she|it)(?:['’]s| is) (?:called|named)|(?:his|her|its) name(?:['’]s| is)) {_NEW}\W*$",
    re.IGNORECASE,
)


class Correction(NamedTuple):
    old: Memory
    text: str  # what holds instead


def read_correction(clause: str, known: Sequence[Memory], amending: bool) -> Correction | None:
    """`known` has the likeliest first. `amending` is whether the message says "sorry" or the like."""
    for pattern in _SWAPS:
        if (found := pattern.search(clause)) and (swap := _swap(clause, found, known, amending)):
            return swap
    if amending and (found := _RENAMING.match(clause)):
        named = [each for each in known if each.topic.endswith(" name") and each.topic != cues.OWN_NAME]
        if named:
            old = max(named, key=lambda each: each.id)
            return Correction(old, old.text.replace(topic_of(old.text)[1], found["new"]))
    if cues.ENDED.search(clause) and is_about_user(clause):
        subject = set(terms(cues.ENDED.sub("", clause))) - COMMONPLACE
        return next(
            (Correction(each, clause) for each in known if subject and subject <= {*terms(each.text)}), None
        )
    return None


def _swap(clause: str, found: re.Match[str], known: Sequence[Memory], amending: bool) -> Correction | None:
    old, new = found["old"], KOREAN_ENDING.sub("", found["new"])
    if not terms(old) or not terms(new):
        return None
    wrong = re.compile(rf"\b{re.escape(old)}(?![A-Za-z0-9])", re.IGNORECASE)
    context = set(terms(clause)) - set(terms(f"{old} {new}"))
    for memory in (each for each in known if wrong.search(each.text)):
        # "It was Joe, not Pip" may be about the book, and then must leave the dog alone.
        is_answer = wrong.search(topic_of(memory.text)[1]) and not memory.topic.startswith("taste")
        is_bare = _OPENS_WITH_IS.match(clause) or not clause.isascii()
        if context & set(terms(memory.text)) or (is_bare and (amending or is_answer)):
            whole = clause.replace(found.groupdict().get("denial") or clause, "")
            if topic_of(whole)[0] and kind_of(whole) and topic_of(whole)[0] == memory.topic:
                return Correction(memory, whole)
            return Correction(memory, wrong.sub(new, memory.text))
    return None
