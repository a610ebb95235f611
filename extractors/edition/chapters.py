"""Choose how the book is divided, and cut it into chapters."""

import math
import re
from itertools import pairwise

from avatar.extractors.edition.contents import Contents
from avatar.extractors.edition.dates import date_in, find_dated
from avatar.extractors.edition.dividers import is_collection
from avatar.extractors.edition.ending import chapter_end, story_close
from avatar.extractors.edition.front import whole_story_start
from avatar.extractors.edition.headings import LONGEST_TITLE, words_of
from avatar.extractors.edition.layout import Layout, Unit
from avatar.extractors.edition.numbering import find_numbered
from avatar.extractors.edition.outline import dated_units, numbered_units, titled_units
from avatar.extractors.edition.titles import find_titles
from avatar.schemas.errors import AvatarError

NO_HEADINGS = "No chapter headings were found, so the book is one chapter."
SKIPPED_NUMBER = (
    'The numbers skip before "{}". If a heading is missing there, its chapter has run into the text above; '
    "add the heading to the file."
)


def find_chapters(layout: Layout) -> tuple[list[Unit], bool]:
    """The chapters, and whether more than their looks vouches for the headings."""
    contents = Contents(layout)
    numbered, titles = find_numbered(layout, contents), find_titles(layout, contents)
    is_numbered = bool(numbered) and not is_collection(layout, contents, numbered, titles)
    heads = numbered if is_numbered else titles
    vouched = (layout.stands_out(index) or contents.lists(layout.texts[index]) for index in heads if index)
    is_sure = is_numbered or 2 * sum(vouched) > len(heads)
    are_dates = 2 * sum(bool(date_in(layout.texts[index])) for index in heads) > len(heads)
    if (are_dates or not is_sure) and (dated := find_dated(layout, contents.span.stop)):
        for index in [index for index in layout.headings if date_in(layout.texts[index])]:
            del layout.headings[index]  # its number counts days
        units, is_sure = dated_units(layout, contents, dated), True
    elif is_numbered:
        units = numbered_units(layout, contents, numbered)
    else:
        units = titled_units(layout, contents, titles) if titles else []
    return units or [_whole(layout)], bool(units) and is_sure


def chapter_warnings(layout: Layout, units: list[Unit]) -> list[str]:
    is_whole = len(units) == 1 and units[0].start == units[0].body and units[0].title == layout.title
    return [NO_HEADINGS] if is_whole else _skipped_numbers(layout, units)


def compile_heading(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise AvatarError(
            f"--heading {pattern} is not a regular expression ({error}). Try one like '^Chapter [0-9]+'."
        ) from error


def match_chapters(layout: Layout, heading: re.Pattern[str]) -> list[Unit]:
    """A chapter for each paragraph that starts with the user's pattern, the contents aside."""
    matches = {index: match for index, text in enumerate(layout.texts) if (match := heading.match(text))}
    starts = _without_contents(layout, [index for index, match in matches.items() if match[0]], heading)
    close = story_close(layout, starts[-1], []) if starts else 0
    units = []
    for start, end in pairwise([*starts, close]):
        runs_into_text = len(layout.texts[start]) > LONGEST_TITLE and not layout.is_title[start]
        title = " ".join(matches[start][0].split())[:LONGEST_TITLE] if runs_into_text else layout.line(start)
        body = start if runs_into_text else start + 1
        if body < end:
            units.append(Unit(title, start, body, chapter_end(layout, body, end, is_last=end == close)))
    if not units:
        raise AvatarError(
            f"--heading {heading.pattern} matches no heading with text under it. It must match the start of "
            "a heading as printed, and case matters; begin it with (?i) to ignore case."
        )
    return units


def _without_contents(layout: Layout, starts: list[int], heading: re.Pattern[str]) -> list[int]:
    """Drop a paragraph of several entries, and a row of entries that all come again."""
    words = {start: tuple(words_of(layout.texts[start])) for start in starts}
    last_places = {key: start for start, key in words.items()}
    recurring = {start for start in starts if last_places[words[start]] != start}
    return [
        start
        for start in starts
        if not any(heading.match(line) for line in layout.texts[start].split("\n")[1:])
        if start not in recurring or recurring.isdisjoint((start - 1, start + 1))
    ]


def _whole(layout: Layout) -> Unit:
    body = whole_story_start(layout)
    close = story_close(layout, body, [])
    return Unit(layout.title, body, body, chapter_end(layout, body, close, is_last=True))


def _skipped_numbers(layout: Layout, units: list[Unit]) -> list[str]:
    """Warn of the first number that jumps, unless an unnumbered chapter stands in for the one before."""
    expected: float = 1
    for unit in units:
        heading = layout.headings.get(unit.start)
        if heading and heading.number > expected:
            return [SKIPPED_NUMBER.format(unit.title)]
        expected = heading.number + 1 if heading and heading.number > 0 else math.inf
    return []
