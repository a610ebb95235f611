"""The dates that head the entries of a diary, or letters."""

import re

from avatar.extractors.edition.headings import MONTHS, ORNAMENTS
from avatar.extractors.edition.layout import Layout
from avatar.text.conventions import CONVENTIONS
from avatar.text.numerals import ORDINALS

_MONTHS_ABROAD = " ".join(each.months for each in CONVENTIONS.values())
_MONTH = rf"(?:{'|'.join(sorted({*MONTHS, 'jun', 'jul', 'sep', *_MONTHS_ABROAD.split()}))})\b\.?"
_DAY = rf"(?:[0-3]?\d(?:st|nd|rd|th|d|er)?|(?:twenty-|thirty-)?(?:{'|'.join(ORDINALS.split())}))\b"
_YEAR = r"(?:\d{4}\b|1\d{1,2}[—–-]+|['’]\d\d\b)"
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
_HOUR = r"(?:morning|afternoon|evening|night|noon|later|\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b|\d\d?:\d\d)"
_DATE = (
    rf"(?:(?:{_WEEKDAY}|(?:mon|tues?|wed|thu(?:rs?)?|fri|sat|sun)\.?),? )?(?:"
    rf"(?:(?:the |le |den |am )?{_DAY}\.? (?:of |de )?{_MONTH}|{_MONTH} (?:the )?{_DAY})"
    rf"(?:,? (?:de )?{_YEAR})?"
    rf"|{_MONTH},? {_YEAR}|\d{{4}}[./-]\d\d?[./-]\d\d?\b"
    r"|\d\d?[./-]\d\d?[./-]\d\d(?:\d\d)?\b"
    r"|(?:\d{2,4}[년年] ?)?[\d一二三四五六七八九十]{1,2}[월月] ?"
    r"[\d一二三四五六七八九十]{1,3}[일日](?: ?.요일)?"
    rf")|{_WEEKDAY}(?:,? (?:the )?{_DAY})?"
)
DATE = re.compile(rf"(?i)(?:{_DATE})(?:,? {_HOUR})?")
PLACE = re.compile(
    r"(?=[A-Z])(?:(?:near |at )?[A-Z0-9][\w.'’-]*(?: (?:[A-Z][\w.'’-]*|of|on)){0,4}[,.\n]\s?){1,3}"
)
RUN_IN = re.compile(r"(?<=\.)[_*]*[—–\s-]|[_*]*(?: ?[.:—–\n-]|(?= [A-Z“\"]))")
ADDRESS = re.compile(r"(?:To|TO|From|FROM):? [A-Z]|(?:[A-Z][\w.'’]* ){1,4}(?:to|TO) (?:the |his |her )?[A-Z]")
LONGEST_DATELINE = 90
LONGEST_ADDRESS = 3  # paragraphs
LARGEST_PREAMBLE = 0.25  # of the book
LEAST_SPREAD = 1.5


def date_in(text: str) -> str | None:
    """The date that a paragraph consists of, or opens with."""
    line = text[: 2 * LONGEST_DATELINE].lstrip(ORNAMENTS)
    date = DATE.match(line)
    if date and line[0] == line[0].upper():
        rest = line[date.end() :]
        is_headline = len(text) < LONGEST_DATELINE and re.match(r", |\s?\(", rest) and rest[-1] not in '.?!”"'
        is_full = any(map(str.isdigit, date[0])) or re.match(r"[_*.]* ?[:—–\n-]", rest)
        if not rest.strip(ORNAMENTS + ".,:") or is_headline or (is_full and RUN_IN.match(line, date.end())):
            return date[0].rstrip(".")
    return _after_place(line) if len(text) < LONGEST_DATELINE else None


def _after_place(line: str) -> str | None:
    date = DATE.search(line)
    if not date or line[date.end() :].strip(ORNAMENTS + ".,:") or not any(map(str.isdigit, date[0])):
        return None
    return date[0].rstrip(".") if PLACE.fullmatch(line, 0, date.start()) else None


def find_dated(layout: Layout, after: int) -> dict[int, int]:
    """Where each entry's heading and its text start, if dates divide the whole book."""
    dates = [index for index in range(after, len(layout)) if date_in(layout.texts[index])]
    bodies: dict[int, int] = {}
    for index, end in zip(dates, [*dates[1:], len(layout)], strict=False):
        is_brief = len(layout.texts[index].split()) < 7 and layout.prose(index + 1, end)  # "3 May. At sea."
        body = index + bool(_is_dateline(layout.texts[index]) or (is_brief and layout.texts[index].isascii()))
        if body < end and layout.prose(body, end):
            bodies[_addressed(layout, index, max(after, next(reversed(bodies.values()), -1) + 1))] = body
    starts = list(bodies)
    if len(starts) < 2 or (dates[-1] == len(layout) - 1 and _is_dateline(layout.texts[-1])):
        return {}  # letters may be dated at the foot
    opens_book = layout.prose(0, starts[0]) <= LARGEST_PREAMBLE * layout.total
    least = max(LEAST_SPREAD, min(len(starts), 12) / 4)
    return bodies if opens_book and layout.spread(starts) >= least else {}


def _is_dateline(text: str) -> bool:
    """As against a date that the entry's first sentence follows."""
    rest = DATE.sub("", text[:LONGEST_DATELINE], count=1)
    is_sentence = text.rstrip("_*").endswith(tuple('.?!”"。')) and any(map(str.islower, rest.split()))
    return len(text) < LONGEST_DATELINE and not is_sentence and not text.endswith(("。", "다."))


def _addressed(layout: Layout, date: int, first: int) -> int:
    """A letter starts with the line above its date that says whom it is to."""
    for index in range(date - 1, max(first, date - LONGEST_ADDRESS) - 1, -1):
        text = layout.line(index)
        if len(text) > LONGEST_DATELINE or not _is_dateline(layout.texts[date]):
            break
        if ADDRESS.match(text):
            return index
    return date
