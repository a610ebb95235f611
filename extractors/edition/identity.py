"""The book's title and author: from its metadata, else its title page, else the file's name."""

import re
from pathlib import PurePath

from avatar.extractors.edition.decoding import normalise
from avatar.extractors.edition.gutenberg import BANNER, split_banner
from avatar.extractors.edition.headings import CHAPTER, SMALL_WORDS, is_title, is_title_case, parse_heading
from avatar.extractors.edition.paragraphs import Paragraph
from avatar.extractors.edition.source import Source

TITLE_PAGE = 8  # paragraphs
BYLINE = re.compile(r"(?:^|,? )(?i:by)(?: (?=[A-Z])|$)")
NOT_A_TITLE = re.compile(r"(table of )?contents|preface|prologue|introduction", re.IGNORECASE)
LONGEST_TITLE = 200


def identify(source: Source, paragraphs: list[Paragraph], filename: str) -> tuple[str, str | None]:
    title, author = _tidy(source.title), _tidy(source.author)
    if title and BANNER.search(title):
        title, named = split_banner(title)
        author = author or named
    printed_title, printed_author = _title_page(paragraphs)
    title = title or _tidy(printed_title) or _tidy(PurePath(filename).stem.replace("_", " "))
    return title or "Untitled", author or _tidy(printed_author)


def _title_page(paragraphs: list[Paragraph]) -> tuple[str | None, str | None]:
    lines = [" ".join(paragraph.text.replace("_", "").split()) for paragraph in paragraphs[:TITLE_PAGE]]
    heading = parse_heading(lines[0])
    is_heading = heading and (heading.label == CHAPTER or heading.is_part or heading.number == 1)
    if is_heading or NOT_A_TITLE.fullmatch(lines[0].rstrip(".:")) or len(lines) == 1:
        return None, None
    title = BYLINE.split(lines[0])[0]
    if not is_title(title):
        return None, None
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if (byline := BYLINE.search(line)) and (byline.start() == 0 or line == lines[0]):
            author = line[byline.end() :] or following
            return title, author if is_title(author) else None
    return title if is_title_case(title) else None, None


def _tidy(name: str | None) -> str | None:
    name = " ".join(normalise(name or "").split())[:LONGEST_TITLE].strip(" #*;,")
    if name.isupper():
        name = re.sub(r"[\w'’]+", _capitalise, name.rstrip(".").lower())
    return name or None


def _capitalise(word: re.Match[str]) -> str:
    is_inside = word.string[: word.start()].rstrip(" -")[-1:].isalpha()
    return word[0] if word[0] in SMALL_WORDS and is_inside else word[0].capitalize()
