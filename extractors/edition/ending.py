"""Where a chapter's text stops, and where the whole story does."""

import re

from avatar.extractors.edition.layout import SHORTEST_STORY, Layout
from avatar.extractors.edition.matter import (
    BACK,
    CERTAIN_NOTES,
    CONTENTS,
    END_OF_PART,
    IN_OTHER_LANGUAGES,
    LONGEST_NAME,
    NOTES,
    THE_END,
    is_advertisement,
    is_named,
)

LARGEST_BACK_MATTER = 0.25  # of the book


def story_close(layout: Layout, last_vouched: int, titles: list[int]) -> int:
    """The paragraph that starts the back matter: "THE END", an appendix or an advertisement.

    It lies below the last heading that a number or the contents vouch for.
    """
    tail = [
        index
        for index in range(last_vouched + 2, len(layout))
        if layout.prose(last_vouched, index)
        and layout.prose(index, len(layout)) <= max(SHORTEST_STORY, layout.total * LARGEST_BACK_MATTER)
    ]
    ends = [index for index in tail if _says_the_end(layout, index)]
    if ends:  # in a collection, every story may have one
        tail = [index for index in tail if len(ends) == 1 or index > ends[-2]]
    titled = set(titles)
    closers = (
        i
        for i in tail
        if _is_heading(layout, i, last_vouched, BACK, CONTENTS)
        or ((i in titled or _is_display(layout, i)) and is_advertisement(layout, i))
    )
    return min([next(closers, len(layout)), *ends[-1:]])


def chapter_end(layout: Layout, body: int, end: int, is_last: bool) -> int:
    """Where the text stops above the next heading: before closing words, notes and ornaments."""
    for index in range(body + 1, end):
        if layout.is_prose[index] and len(layout.texts[index]) > LONGEST_NAME:
            continue
        is_brief = layout.narrative(index, end) < min(SHORTEST_STORY, layout.prose(body, index))
        if _is_heading(layout, index, body - 1, NOTES, CERTAIN_NOTES) and (is_brief or is_last):
            end = index
            break
        is_closing = is_named(layout, index, THE_END) or END_OF_PART.match(layout.line(index))
        if is_closing and is_brief and _story_pauses(layout, index, end):
            end = index
            break
    while end > body + 1 and not any(map(str.isalnum, layout.texts[end - 1])):
        end -= 1
    return end


def _is_display(layout: Layout, index: int) -> bool:
    """Whether a paragraph is set apart and is no sentence."""
    return not layout.narrative(index, index + 1) and layout.gaps[index] > layout.usual_gap + 1


def _says_the_end(layout: Layout, index: int) -> bool:
    return is_named(layout, index, THE_END) and _story_pauses(layout, index, len(layout))


def _story_pauses(layout: Layout, index: int, end: int) -> bool:
    """False where the story runs straight on, as it does when a character reads the words "The End"."""
    following = index + 1
    return following >= end or not layout.narrative(following, following + 1) or layout.stands_out(following)


def _is_heading(layout: Layout, index: int, chapter: int, *names: re.Pattern[str]) -> bool:
    """Whether one of these names is set as a heading. A story may quote a page headed "NOTES"."""
    if not is_named(layout, index, *names):
        return False
    is_spaced = max(layout.gaps[max(0, chapter - 1) : chapter + 1], default=1) > layout.usual_gap
    is_plain = layout.texts[index].isupper() or is_named(layout, index, IN_OTHER_LANGUAGES)
    is_set_apart = layout.stands_out(index) or (is_plain and not is_spaced)
    return is_set_apart or is_named(layout, index, CERTAIN_NOTES)
