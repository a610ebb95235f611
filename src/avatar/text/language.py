"""Tells a message in another language from one in English."""

import unicodedata
from collections import Counter
from collections.abc import Container

from avatar.text.prose import STOP_WORDS, stem, words

SCRIPTS = {
    "HANGUL": "Korean",
    "HIRAGANA": "Japanese",
    "KATAKANA": "Japanese",
    "GREEK": "Greek",
    "THAI": "Thai",
}
ANOTHER = "the language of the message"


def language_by_script(text: str) -> str | None:
    """The language, if much of the text is not in Latin letters."""
    scripts = Counter(unicodedata.name(letter, "LATIN").split()[0] for letter in text if letter.isalpha())
    if 4 * (scripts.total() - scripts["LATIN"]) <= scripts.total():
        return None
    return next((language for script, language in SCRIPTS.items() if scripts[script]), ANOTHER)


def is_foreign(text: str, book_stems: Container[str]) -> bool:
    """Whether it is in another script, or is a sentence with hardly a word of the book's language."""
    tokens = [word.split("'")[0] for word in words(text) if word.isalpha() or "'" in word]
    familiar = sum(word in STOP_WORDS or stem(word) in book_stems for word in tokens)
    return language_by_script(text) is not None or (len(tokens) >= 4 and familiar < 0.4 * len(tokens))
