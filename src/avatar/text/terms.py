"""The terms by which a text is searched, in any language."""

import re
from functools import lru_cache
from itertools import pairwise

from Stemmer import Stemmer

from avatar.text.conventions import HAN, HANGUL, KANA, THAI
from avatar.text.prose import stem, stems, words

_PIECE = re.compile(rf"([{HAN}{KANA}{THAI}]+)|([{HANGUL}]+)|[^\W_{HAN}{KANA}{THAI}{HANGUL}]+")
_SIGN = re.compile(f"[{HAN}]")


def terms(text: str, language: str) -> list[str]:
    """Stems. Where words run together or take particles, pairs of letters stand for them."""
    if language == "en":
        return stems(text)
    found: list[str] = []
    for piece in _PIECE.finditer(text.lower()):
        if piece[1] or piece[2]:
            found += map("".join, pairwise(piece[0]))
            found += _SIGN.findall(piece[0]) if piece[1] else piece[0][0]  # a word may have one syllable
        else:
            found.append(_stem(piece[0], language))
    return found


def phrases(text: str, language: str) -> set[str]:
    """Pairs of neighbouring terms, the commonest words too."""
    row = map(stem, words(text)) if language == "en" else terms(text, language)
    return {f"{first} {second}" for first, second in pairwise(row)}


@lru_cache(maxsize=100_000)
def _stem(word: str, language: str) -> str:
    try:
        return str(Stemmer(language, 0).stemWord(word))
    except KeyError:  # Snowball lacks the language
        return word[:6]
