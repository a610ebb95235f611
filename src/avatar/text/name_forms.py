"""Finds given names in a text, whether or not its language has capitals, spaces, cases or particles."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import add
from typing import NamedTuple

from avatar.text.conventions import HAN, HANGUL, KANA, KATAKANA, THAI, conventions_of

SURE_SYLLABLES = 3  # a Korean name so long is seldom the start of another word

_UNSPACED = re.compile(f"[{HAN}{KANA}{THAI}]")
_HANGUL = re.compile(f"[{HANGUL}]")
_FLEETING_VOWEL = re.compile("(?<=..)[еоё](?=[лкцвнр]$)")
_LETTER = rf"[^\W\d_{HAN}{KANA}{HANGUL}]"


class NameUse(NamedTuple):
    start: int
    end: int
    name: str


def find_names(
    text: str, names: Iterable[str], language: str, *, any_case: bool = False, offset: int = 0
) -> list[NameUse]:
    """In order. Where two overlap the longer wins, and then the one that is spelt exactly so."""
    lower = text.lower()
    openings = {*lower, *map(add, lower, lower[1:])}  # most of a long serial's names are ruled out by these
    uses = [
        NameUse(found.start() + offset, found.end() + offset, name)
        for name in names
        if name.strip() and name[:2].lower().rstrip("её'’ ") in openings
        for found in _pattern(name, language).finditer(text)
        if any_case or not (name[0].isupper() and found[0][0].islower())
    ]
    uses.sort(key=lambda use: (use.start, -use.end, text[use.start - offset : use.end - offset] != use.name))
    kept: list[NameUse] = []
    for use in uses:
        if not kept or use.start >= kept[-1].end:
            kept.append(use)
    return kept


def is_form_of(form: str, name: str, language: str) -> bool:
    return bool(_pattern(name, language).fullmatch(form))


@lru_cache(maxsize=20_000)
def _pattern(name: str, language: str) -> re.Pattern[str]:
    words = [_inflected(word, language) for word in name.split()]
    has_spaces = not (_UNSPACED.search(name) or _HANGUL.search(name))
    body = (r"\s" if has_spaces else " ?").join(words)
    after = _edge(name, name[-1])
    if (particles := conventions_of(language).particles) and _HANGUL.match(name[-1]):
        after = "" if len(name) >= SURE_SYLLABLES else f"(?!(?!{particles})[{HANGUL}])"
    else:
        after = after and f"(?!{after})"
    before = _edge(name, name[0])
    return re.compile(f"{before and f'(?<!{before})'}{body}{after}", re.IGNORECASE)


def _edge(name: str, letter: str) -> str:
    """What would make this letter part of a longer word."""
    if re.match(f"[{KATAKANA}]", letter):
        return f"[{KATAKANA}]"
    if _UNSPACED.match(letter):
        return f"[{HAN}]" if len(name) == 1 else ""
    return f"[{HANGUL}]" if _HANGUL.match(letter) else _LETTER


def _inflected(word: str, language: str) -> str:
    conventions = conventions_of(language)
    is_inflected = conventions.inflection and len(word) > 2 and word[-1].isalpha()
    stem = re.sub(f"(?<=..)(?:{conventions.ending})$", "", word) if is_inflected else word
    pattern = _FLEETING_VOWEL.sub(r"\g<0>?", re.escape(stem)) if stem == word else re.escape(stem)
    pattern = re.sub("[её]", "[её]", re.sub("['’]", "['’]", pattern))
    return f"{pattern}(?:{conventions.inflection}){'?' * (stem == word)}" if is_inflected else pattern
