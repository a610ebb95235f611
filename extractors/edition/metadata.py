"""The book's title and author: from its metadata, else its title page, else the file's name."""

import re
from itertools import pairwise
from pathlib import PurePath

from avatar.extractors.edition.boilerplate import BANNER, split_banner
from avatar.extractors.edition.charset import normalise
from avatar.extractors.edition.dates import date_in
from avatar.extractors.edition.headings import (
    BYLINE,
    CHAPTER,
    SMALL_WORDS,
    is_title,
    is_title_case,
    parse_heading,
)
from avatar.extractors.edition.language import matter_names
from avatar.extractors.edition.paragraphs import Paragraph
from avatar.extractors.edition.source import Source
from avatar.text.conventions import HAN, HANGUL

TITLE_PAGE = 8  # paragraphs
INLINE_BYLINE = re.compile(r",? by (?=[A-Z])")
NOT_A_TITLE = re.compile(
    r"(table of )?contents|preface|prologue|introduction|foreword|(books|works) by .*", re.IGNORECASE
)
NAMED_MATTER = re.compile(matter_names("contents", "front", "prologue"), re.IGNORECASE)
READ_AS = re.compile(rf"[{HAN} ]+[\[(]([{HANGUL} ]+)[\])]")  # Korean gives the sound of Chinese signs so
LONGEST_TITLE = 200


def identify(
    source: Source, paragraphs: list[Paragraph], filename: str, language: str
) -> tuple[str, str | None]:
    title, author = _tidy(source.title), _tidy(source.author)
    if title and BANNER.search(title):
        title, named = split_banner(title)
        author = author or named
    printed_title, printed_author = _title_page(paragraphs, language)
    return title or _tidy(printed_title) or _from_filename(filename), author or _tidy(printed_author)


def _from_filename(filename: str) -> str:
    # Outside a UTF-8 locale, Python hands over a name's accents as escaped bytes.
    name = filename.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    return _tidy(PurePath(name).stem.replace("_", " ")) or "Untitled"


def _title_page(paragraphs: list[Paragraph], language: str) -> tuple[str | None, str | None]:
    lines = [" ".join(paragraph.text.replace("_", "").split()) for paragraph in paragraphs[:TITLE_PAGE]]
    heading = parse_heading(lines[0])
    is_heading = heading and (heading.label == CHAPTER or heading.is_part or heading.number == 1)
    if is_heading or date_in(lines[0]) or NOT_A_TITLE.fullmatch(lines[0].strip("# .:")) or len(lines) == 1:
        return None, None
    if language != "en":
        return _other_title_page(lines)
    author = _byline(lines[1:])
    title, *named = [lines[0]] if author else INLINE_BYLINE.split(lines[0], maxsplit=1)
    author = author or next(filter(is_title, named), None)
    return (title, author) if is_title(title) and (author or is_title_case(title)) else (None, None)


def _other_title_page(lines: list[str]) -> tuple[str | None, str | None]:
    """Other languages do not capitalise a title's words, so a line of such words above it is the author."""
    if not is_title(lines[0]) or NAMED_MATTER.match(lines[0]):
        return None, None
    is_name = lines[0].istitle() and " " in lines[0]
    if is_name and is_title(lines[1]) and not lines[1].istitle() and not parse_heading(lines[1]):
        return lines[1], lines[0]
    read_as = READ_AS.fullmatch(lines[0])
    return read_as[1] if read_as else lines[0], None


def _byline(lines: list[str]) -> str | None:
    for line, following in pairwise([*lines, ""]):
        if BYLINE.match(line):
            name = line[len("by ") :] or following
            return name if is_title(name) else None
    return None


def _tidy(name: str | None) -> str | None:
    name = " ".join(normalise(name or "").split())[:LONGEST_TITLE].strip(" #*;,")
    if name.isupper():
        name = re.sub(r"[\w'’]+", _capitalise, name.rstrip(".").lower())
    return name or None


def _capitalise(word: re.Match[str]) -> str:
    is_inside = word.string[: word.start()].rstrip(" -")[-1:].isalpha()
    return word[0] if word[0] in SMALL_WORDS and is_inside else word[0].capitalize()
