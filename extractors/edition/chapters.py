"""Choose how the book is divided, and cut it into chapters."""

import re
from itertools import pairwise

from avatar.extractors.edition.contents import Contents
from avatar.extractors.edition.layout import Layout, Unit
from avatar.extractors.edition.matter import story_end
from avatar.extractors.edition.numbering import find_numbered
from avatar.extractors.edition.outline import is_collection, numbered_units, titled_units
from avatar.extractors.edition.titles import find_titles
from avatar.schemas.errors import AvatarError

NO_HEADINGS = "No chapter headings were found, so the book is one chapter. Name them with --heading REGEX."
LONGEST_MATCHED = 500  # characters of a paragraph that --heading may take for a heading


def find_chapters(layout: Layout, pattern: str | None) -> tuple[list[Unit], list[str]]:
    """The chapters, and any warnings about them."""
    if pattern is not None:
        return _by_pattern(layout, pattern), []
    contents = Contents(layout)
    numbered, titles = find_numbered(layout), find_titles(layout, contents)
    if numbered and not is_collection(layout, numbered, titles):
        units = numbered_units(layout, contents, numbered)
    else:
        units = titled_units(layout, contents, titles) if titles else []
    if not units:
        return [_whole(layout)], [NO_HEADINGS]
    return units, _missing_numbers(layout, units)


def _whole(layout: Layout) -> Unit:
    has_title_page = layout.is_book_title(0) and len(layout) > 1
    body = 1 if has_title_page else 0
    if has_title_page and len(layout) > 2 and layout.is_title[2 - 1] | layout.texts[1].startswith("by "):
        body += layout.texts[1].lower().startswith("by ")
    return Unit(layout.title, body, body, story_end(layout, body, len(layout), is_last=True))


def _by_pattern(layout: Layout, pattern: str) -> list[Unit]:
    try:
        regex = re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise AvatarError(
            f"--heading {pattern} is not a regular expression ({error}). Try one like '^Chapter [0-9]+'."
        ) from error
    starts = [i for i, text in enumerate(layout.texts) if len(text) <= LONGEST_MATCHED and regex.match(text)]
    units = [
        Unit(layout.line(start), start, start + 1, story_end(layout, start + 1, end, end == len(layout)))
        for start, end in pairwise([*starts, len(layout)])
        if end > start + 1
    ]
    if not units:
        raise AvatarError(
            f"--heading {pattern} matches no heading with text under it. It must match the start of a "
            "heading as printed, and case matters; begin it with (?i) to ignore case."
        )
    return units


def _missing_numbers(layout: Layout, units: list[Unit]) -> list[str]:
    skips = [
        one.title
        for one, other in pairwise(units)
        if one.start in layout.headings and other.start in layout.headings
        if layout.headings[other.start].number > layout.headings[one.start].number + 1 > 0
    ]
    if not skips:
        return []
    return [
        f'The numbers skip after "{skips[0]}". If a heading is missing there, two chapters are read as one; '
        "add it to the file to part them."
    ]
