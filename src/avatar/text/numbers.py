"""The numbers that a text gives."""

import re
from itertools import pairwise

from avatar.text.prose import words

_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_UNITS.split(), 1)}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}


def numbers_in(text: str) -> set[str]:
    """In figures: those so printed, and those under a hundred in words, as in "one and twenty"."""
    values = [_VALUES.get(word, 0) for word in words(text) if word != "and"]
    return {*re.findall(r"\d+", text), *map(str, [*values, *map(sum, pairwise(values))])} - {"0"}
