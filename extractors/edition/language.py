"""The book's language, and the headings and names of matter that the table of conventions gives."""

import re
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from avatar.text.conventions import CONVENTIONS, HAN, HANGUL, KANA, Conventions
from avatar.text.numerals import read_numeral

SAMPLES, SAMPLE = 9, 1500  # spread through the book, so that a licence or a preface does not decide
LONGEST_WIDE_TITLE = 60

WIDE = re.compile(f"[{HAN}{KANA}{HANGUL}]")
_DIGITS = {
    digit: value
    for row in ("〇一二三四五六七八九", "零壹貳參肆伍陸柒捌玖", "영일이삼사오육칠팔구", "○壱弐参")
    for value, digit in enumerate(row)
} | {"两": 2, "兩": 2}
_POWERS = dict.fromkeys("十拾십", 10) | dict.fromkeys("百백", 100) | dict.fromkeys("千천", 1000)
_TENS = {"廿": "二十", "卅": "三十"}
_IN_SIGNS = f"[{''.join([*_DIGITS, *_POWERS, *_TENS])}]{{1,8}}"
_IN_FIGURES = r"\d{1,5}(?:er|[èe]re|re|e|\.?[ºª]|-?я)?|(?-i:[IVXLC]{1,9})(?:er)?"
_BARE = re.compile(r"(?P<n>[〇一二三四五六七八九十百廿卅]{1,6})(?=$|[ 、.)])")
_SEPARATOR = re.compile(r"$|[ .:,、·—–―\-)\]]")
_BRACKETS, _BULLETS = "（【〈《<〔 ", "■□◆◇●★☆※▶◎♣ "
_AS_BRACKETS = str.maketrans("【〈《<〔】〉》>〕", "((((()))))")
_WIDE_FORM = re.compile("[\uff01-\uff5e\u2160-\u216b]")


class Numbered(NamedTuple):
    label: str
    number: int
    system: str
    name: str
    rest: str


def book_language(text: str) -> str:
    """An ISO 639-1 code."""
    from avatar.text.language import language_of

    step = max(SAMPLE, len(text) // SAMPLES)
    return language_of(" ".join(text[at : at + SAMPLE] for at in range(0, len(text), step)))


def in_plain_forms(line: str) -> str:
    """With ordinary brackets and figures for 【１】 and Ⅳ, and no bullet."""
    line = _WIDE_FORM.sub(lambda found: normalize("NFKC", found[0]), line)
    return line.translate(_AS_BRACKETS).lstrip(_BULLETS)


def numbered_heading(line: str) -> Numbered | None:
    """The label and number with which a line starts. No two languages clash, so all are tried."""
    if bare := _BARE.match(line):
        found = Numbered("", _in_signs(bare[0]), "signs", bare[0], line[bare.end() :])
        return found if _is_wide_title(found) else None
    for label, pattern, conventions in _patterns(bool(WIDE.search(line, 0, 50))):
        if match := pattern.match(line):
            numeral = next(filter(None, match.groups()))
            found = Numbered(label, *_number(numeral, conventions), match[0], line[match.end() :])
            if found.number and (_is_wide_title(found) if WIDE.search(match[0]) else _ends_word(found.rest)):
                return found
    return None


def matter_names(*kinds: str) -> str:
    """A pattern for what any language calls these. Only story has a title after such a name."""
    is_story = "prologue" in kinds
    after = r"(?:\W*$| ?\d|\W*[.:：—–-]| (?-i:(?![a-zа-яà-ÿ])).*[^.。]$)" if is_story else r"\W*$"
    return rf"[{_BRACKETS}]*(?:{matter_words(*kinds)}){after}"


def matter_words(*kinds: str) -> str:
    tables = [each.matter for each in CONVENTIONS.values()]
    return "|".join(table[kind] for table in tables for kind in kinds if kind in table)


def _ends_word(rest: str) -> bool:
    return not re.match(r"[\w'’]", rest)


def _is_wide_title(found: Numbered) -> bool:
    """With no capitals to go by, a heading is short and is no sentence. A prefix vouches for more."""
    title = found.rest.strip()
    if len(title) > LONGEST_WIDE_TITLE:
        return False
    is_prefixed = found.name[0] in "제第"
    if _SEPARATOR.match(found.rest):
        return is_prefixed or found.rest[:1] in ".:" or not title.endswith((*'.。」”"',))
    return found.name[0] == "第" and len(title) < 20 and not re.search("^[ぁ-ゖ目]|[,。、!?]", title)


@cache
def _patterns(is_wide: bool) -> list[tuple[str, re.Pattern[str], Conventions]]:
    patterns = []
    for each in (each for each in CONVENTIONS.values() if is_wide != bool(each.numbers)):
        word = f"(?:{'|'.join(_stems(each))})(?:{each.number_endings})?"
        number = rf"\d{{1,5}}|{_IN_SIGNS}" if is_wide else f"{_IN_FIGURES}|{word}(?:[- ]?{word}){{0,3}}"
        edge = "" if is_wide else r"\b"
        either = {rank: rf"(?:{w})\.? {{n}}|{{n}}\.? (?:{w})" for rank, w in each.heading_words.items()}
        for label, pattern in (each.headings | either).items():
            compiled = re.compile(pattern.replace("{n}", f"({number}){edge}"), re.IGNORECASE)
            patterns.append((label, compiled, each))
    return patterns


def _stems(conventions: Conventions) -> dict[str, int]:
    """The longest first."""
    row = conventions.numbers.split()
    return dict(sorted(zip(row[::2], map(int, row[1::2]), strict=True), key=lambda pair: -len(pair[0])))


def _number(numeral: str, conventions: Conventions) -> tuple[int, str]:
    if re.fullmatch(_IN_SIGNS, numeral):
        return _in_signs(numeral), "signs"
    if re.fullmatch(_IN_FIGURES, numeral, re.IGNORECASE):
        return read_numeral(numeral.removesuffix("er"))
    stems = _stems(conventions)
    return sum(stems[stem] for stem in re.findall("|".join(stems), numeral.lower())), "words"


def _in_signs(numeral: str) -> int:
    """Both 一百二十 and 一二〇."""
    total = pending = 0
    for sign in "".join(_TENS.get(each, each) for each in numeral):
        if sign in _POWERS:
            total, pending = total + max(pending, 1) * _POWERS[sign], 0
        else:
            pending = pending * 10 + _DIGITS[sign]
    return total + pending
