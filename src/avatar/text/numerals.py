"""Numbers as headings print them: 21, XXI, twenty-one, twenty-first."""

import re

from roman import fromRoman

CARDINALS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred"
)
ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth "
    "fiftieth sixtieth seventieth eightieth ninetieth hundredth"
)
VALUES = [*range(1, 20), *range(20, 101, 10)]
WORDS = dict(zip(f"{CARDINALS} {ORDINALS}".split(), VALUES * 2, strict=True))
LAST = -1  # "the last" follows any number

_ANY = "|".join(sorted(WORDS, key=len, reverse=True))
_DIGIT = "|".join(word for word, value in WORDS.items() if value < 10)
_TENS = "|".join(word for word in WORDS if word.endswith("ty"))
_BELOW_100 = rf"(?:(?:{_TENS})[- ](?:{_DIGIT})\b|(?:{_ANY})\b)"
_SPELLED = rf"(?:(?:{_DIGIT})[- ])?hundred(?:th)?(?:[- ](?:and[- ])?{_BELOW_100})?|{_BELOW_100}"
_ROMAN = r"(?=[ivxlcdm])m{0,3}(?:c[md]|d?c{0,3})(?:x[cl]|l?x{0,4})(?:i[xv]|v?i{0,4})(?<=[ivxlcdm])"
NUMERAL = rf"(?:(?:\d\d?,\d{{3}}|\d{{1,5}})(?:st|nd|rd|th)?|{_SPELLED}|last|{_ROMAN})(?![^\W_]|['’]\w)"


def read_numeral(numeral: str) -> tuple[int, str]:
    """The value of a match of NUMERAL, and its system: arabic, roman or words."""
    numeral = numeral.casefold()
    if digits := re.match(r"\d+", numeral.replace(",", "")):
        return int(digits[0]), "arabic"
    if set(numeral) <= set("ivxlcdm"):
        parts = re.split("(?<=iii)(?=i)|(?<=xxx)(?=x)", numeral)  # old books print IIII and XXXX
        return sum(map(fromRoman, parts)), "roman"
    total = 0
    for word in re.split("[- ]", numeral):
        value = WORDS.get(word, 0)
        total = max(total, 1) * 100 if value == 100 else total + value
    return total or LAST, "words"


def is_ordinal(numeral: str) -> bool:
    return numeral.lower().endswith(("st", "nd", "rd", "th"))
