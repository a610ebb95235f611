"""What one paragraph looks like, taken alone. The rest of the book decides what it is."""

import re
from typing import NamedTuple

from avatar.extractors.edition.language import LONGEST_WIDE_TITLE, WIDE, in_plain_forms, numbered_heading
from avatar.text.numerals import NUMERAL, is_ordinal, read_numeral

CHAPTER = "chapter"
CHAPTER_WORDS = {CHAPTER, "chap", "chapitre", "kapitel", "capítulo", "capitulo", "capitolo", "hoofdstuk"}
PART_WORDS = {"book", "part", "volume", "vol", "act", "period", "phase", "epoch", "livre", "partie", "tome"}
MONTHS = {
    *("january", "february", "march", "april", "may", "june", "july", "august", "september", "october"),
    *("november", "december", "jan", "feb", "mar", "apr", "aug", "sept", "oct", "nov", "dec"),
}
# These take a number without heading anything.
OTHER_WORDS = {*MONTHS, "page", "fig", "figure", "plate", "note", "footnote", "appendix", "the"}
SMALL_WORDS = {
    *("a", "an", "and", "as", "at", "by", "de", "for", "from", "in", "into", "of", "on", "or", "the"),
    *("to", "upon", "with"),
}
QUOTES = "\"“”‘’'`«»„"
ORNAMENTS = " _*#=~§[]()-—–"
LONGEST_HEADING = 700
LONGEST_TITLE = 150

_REST = r"(?P<rest>.*)"
LABEL_FIRST = re.compile(
    rf"(?P<label>[^\W\d_]+)\.? (?:the |no\. )?(?P<numeral>{NUMERAL}){_REST}", re.IGNORECASE
)
ORDINAL_FIRST = re.compile(rf"(?:the )?(?P<numeral>{NUMERAL}) (?P<label>[^\W\d_]+){_REST}", re.IGNORECASE)
BARE = re.compile(rf"(?P<label>)(?P<numeral>{NUMERAL}){_REST}", re.IGNORECASE)
INNER_CHAPTER = re.compile(rf"\bchapter {NUMERAL}", re.IGNORECASE)
MISSPACED = re.compile(r"C H A P(?: T E R)?\.? *|CHAPTER(?=[IVXL\d])")
BYLINE = re.compile(r"_?(?i:by)_?(?:$|\s+_?[A-Z].{0,80}$)")
SEPARATOR = re.compile(r"[ _\])]{0,3}[.:—–-]")


class Heading(NamedTuple):
    label: str  # "chapter", "book", "stave", or "" for a bare number
    number: int
    system: str
    name: str  # the label and number as printed
    title: str  # what follows them

    @property
    def is_part(self) -> bool:
        return self.label in PART_WORDS

    @property
    def family(self) -> tuple[str, bool]:
        """Headings of one rank share a label, or else a system of numerals and a shape."""
        return (self.label, False) if self.label else (self.system, bool(self.title))


def parse_heading(text: str) -> Heading | None:
    """Read a paragraph as a numbered heading, if it could be one."""
    line = text[:LONGEST_HEADING].replace("\n", " ").lstrip(ORNAMENTS)
    if len(line) < LONGEST_TITLE and not line.isascii():
        line = in_plain_forms(line).lstrip(ORNAMENTS)
    if misspaced := MISSPACED.match(line):
        line = "CHAPTER " + line[misspaced.end() :]
    if (other := numbered_heading(line)) and len(text) <= LONGEST_HEADING:
        title = other.rest.strip(ORNAMENTS + ".:、")
        if not title or WIDE.search(other.name) or _may_follow_number(other.rest, True, needs_separator=True):
            return Heading(other.label, other.number, other.system, other.name, title)
    matches = (pattern.match(line) for pattern in (LABEL_FIRST, ORDINAL_FIRST, BARE))
    heading = next(filter(None, (_read(match) for match in matches if match)), None)
    if heading is None or (len(text) > LONGEST_HEADING and heading.label != CHAPTER):
        return None
    is_mixed = heading.is_part and INNER_CHAPTER.search(heading.title)
    return None if is_mixed or _lists_the_next(heading) else heading


def part_from_chapter(text: str) -> list[str]:
    """Make two headings of "BOOK II. CHAPTER I."; leave anything else whole."""
    inner = INNER_CHAPTER.search(text) if len(text) < LONGEST_TITLE else None
    if not inner:
        return [text]
    pieces = [text[: inner.start()].rstrip(" \n,—-"), text[inner.start() :]]
    part, chapter = map(parse_heading, pieces)
    is_pair = part and part.is_part and chapter and (not chapter.title or is_title(chapter.title))
    return pieces if is_pair else [text]


def is_title(text: str) -> bool:
    """Whether a paragraph is set like a title: short, and in capitals or without a full stop."""
    if len(text) > LONGEST_TITLE * 3 or text.startswith(("—", "--", "―")):
        return False
    core = text.strip(ORNAMENTS + QUOTES)
    if not core or core[0].islower() or core[-1] in ",:;" or not any(map(str.isalpha, core)):
        return False
    if is_wide(core):
        is_speech = text[0] in f"{QUOTES}「『" or text[-1] in "—―-"
        return not is_speech and len(core) <= LONGEST_WIDE_TITLE and core[-1] not in ".!?…。！？、，；：」』"
    if core.isupper():
        return True
    is_speech = text.lstrip("_")[:1] in QUOTES or text[-1] in "—-"
    if is_speech or len(text) > LONGEST_TITLE or text.count("\n") > 1:
        return False
    return core[-1] not in ".!?…。" or is_title_case(core)


def is_wide(text: str) -> bool:
    """Whether it is in Korean, Japanese or Chinese, which have no capitals."""
    return not text.isascii() and 3 * len(WIDE.findall(text, 0, 60)) > len(text[:60])


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def is_title_case(text: str) -> bool:
    lower = [word for word in re.findall(r"[^\W\d_][\w'’-]*", text) if word.islower()]
    return SMALL_WORDS.issuperset(lower)


def is_narrative(text: str) -> bool:
    """Whether a paragraph is written in sentences, unlike a list, a poem or an imprint."""
    if not text or text[-1].isalnum() or "\n" in text:
        return False
    words = text[:400].split()
    if is_wide(text):
        return text[-1] not in ")]）〉》"
    return text[0] in QUOTES or sum(map(str.islower, words)) > len(words) / 2


def _read(match: re.Match[str]) -> Heading | None:
    label, numeral, rest = match["label"].lower(), match["numeral"], match["rest"]
    label = CHAPTER if label in CHAPTER_WORDS else label
    is_known = label == CHAPTER or label in PART_WORDS
    title = rest.strip(ORNAMENTS + ".:")
    number, system = read_numeral(numeral)
    if label in OTHER_WORDS or (match.re is ORDINAL_FIRST and not is_ordinal(numeral)):
        return None
    if not is_known and (match[0][0].islower() or number < 0 or re.fullmatch(NUMERAL, label, re.IGNORECASE)):
        return None
    if title and not _may_follow_number(rest, is_known, needs_separator=system == "words" or bool(label)):
        return None
    name = match[0][: len(match[0]) - len(rest)]
    return Heading(label, number, system, name, title)


def _may_follow_number(rest: str, is_known: bool, needs_separator: bool) -> bool:
    """Whether these words title a heading, or carry on a sentence that began with a number."""
    title = rest.strip(ORNAMENTS + ".:")
    is_separated = bool(SEPARATOR.match(rest))
    if is_wide(title):
        return is_title(title.rstrip("?!…？！")) and (is_separated or _is_spaced_title(rest))
    if is_known:
        if is_separated or is_title(title):
            return not title[0].islower() or len(title) < LONGEST_TITLE
        return rest[0] == " " and bool(re.match(r"\W*[A-Z]", title)) and len(title) < 2 * LONGEST_TITLE
    if is_separated:
        return is_title(title) or (len(title) < 2 * LONGEST_TITLE and not title[0].islower())
    if title.split()[0].strip(".,").lower() in MONTHS:
        return False
    return rest[0] == " " and (title.isupper() if needs_separator else is_title(rest.strip()))


def _is_spaced_title(rest: str) -> bool:
    """With only a space after the number, more figures or a comma mark a sentence."""
    return rest[0] == "、" or (rest[0] == " " and not re.search(r"[\d,]", rest))


def _lists_the_next(heading: Heading) -> bool:
    """Whether the paragraph goes on to the next number, as a contents list does."""
    label = f"{heading.name.split()[0]} " if heading.label else None
    wanted = heading.number + 1
    for match in re.finditer(rf"(?<!\S){NUMERAL}", heading.title, re.IGNORECASE):
        if read_numeral(match[0]) == (wanted, heading.system):
            is_labelled = label and heading.title.endswith(label, 0, match.start())
            if is_labelled or wanted > heading.number + 1:  # one bare number may be a king's
                return True
            wanted += 1
    return False
