"""Finds the opening of another book, which publishers print after the story."""

import re
from collections import Counter
from functools import cache

from avatar.extractors.edition.edges import cast_of
from avatar.extractors.edition.headings import CHAPTER, QUOTES, is_narrative, words_of
from avatar.extractors.edition.layout import SHORTEST_STORY, Layout
from avatar.extractors.edition.matter import AFTERWORD, BACK, FRAME, PROLOGUE, THE_END, is_named

_SAMPLE = (
    r"(?:excerpt|extract|preview|sneak pee?a?k|teaser|sample|taste"
    r"|(?:first|opening) (?:\w+ )?(?:chapters?|pages))"
)
_OF = r"(?:$|\W*[:—–-]| (?:of|at|from)\b)"
SURE = re.compile(
    r"(?i)\W*(?:.{0,120}\b(?:read on|(?:keep|continue) reading|turn the page) (?:for|to)\b"
    rf".{{0,60}}\b(?:{_SAMPLE}|look)\b"
    r"|(?:(?:and now,? |here['’]?s |here is |enjoy )?(?:an?|this) )?"
    rf"(?:(?:special|exclusive|bonus|free|sneak) )+(?:pee?a?k|preview|excerpt|extract){_OF})"
)
PREVIEW = re.compile(rf"(?i)\W*(?:a )?preview{_OF}")  # may be a chapter's title, where none has a number
LIKELY = re.compile(
    rf"(?i)\W*(?:(?:(?:an?|the|special|exclusive|bonus|read|enjoy) )*{_SAMPLE}{_OF}"
    r"|coming (?:soon|next|in|this)\b|(?:also |now )available|also by\b"
    r"|bonus\b.{0,80}\bbook\b|next in the\b|don['’]t miss"
    r"|if you (?:enjoyed|liked|loved)|.{0,60}\b(?:story|adventure|series|saga) continues\b"
    r"|.{0,60}\b(?:next|new) (?:book|novel)\b)"
)
# Anywhere in the last words above a new first chapter.
LEADS_IN = re.compile(r"(?i)\b(?:excerpt|preview|first chapter|coming (?:soon|next)|sequel|next book)\b")
TRADE = re.compile(r"(?i)\b(?:book|novel|sequel|series|coming|available)\b")
LONGEST_NOTICE = 300
LARGEST_PREVIEW = 0.4  # of the book
LARGEST_UNANNOUNCED = 0.25
MOST_CHAPTERS = 3


def preview_start(layout: Layout) -> int:
    """Its first paragraph, or the number of paragraphs if there is none."""
    chapters = _numbered(layout)
    first = _last_restart(layout, chapters)
    own = [index for index in chapters if first is None or index < first]
    last_named = cache(lambda: _last_with_cast(layout))
    for index in range(own[-1] + 2 if own else 1, len(layout) - 1):
        share = _share(layout, index)
        text = layout.texts[index]
        if share > LARGEST_PREVIEW or len(text) > LONGEST_NOTICE or text[0] in QUOTES:
            continue
        line = layout.line(index)
        if SURE.match(line) or (own and PREVIEW.match(line) and _is_set_apart(layout, index)):
            return index
        is_announced = bool(LIKELY.match(line)) and _is_set_apart(layout, index)
        has_ended = is_named(layout, index, THE_END, BACK)
        if first is not None and index < first and not _has_more_story(layout, index, first):
            is_near = first - index < 4 and not layout.is_part(first - 1)
            is_announced = is_announced or (is_near and bool(LEADS_IN.search(text)))
            is_scrap = share <= LARGEST_UNANNOUNCED and len(chapters) - len(own) < MOST_CHAPTERS
            if (is_announced and _leads_to(layout, index, first)) or (has_ended and is_scrap):
                return index
        elif is_announced and layout.is_title[index] and _is_another_book(layout, index, last_named()):
            return index
    return len(layout)


def _numbered(layout: Layout) -> list[int]:
    """The headings called chapters, and those of the commonest other kind."""
    kinds = Counter(each.family for each in layout.headings.values() if not each.is_part)
    usual = kinds.most_common(1)[0][0] if kinds and kinds[CHAPTER, False] <= MOST_CHAPTERS else None
    return [index for index, each in layout.headings.items() if each.label == CHAPTER or each.family == usual]


def _share(layout: Layout, start: int) -> float:
    return layout.prose(start, len(layout)) / max(1, layout.total)


def _last_restart(layout: Layout, chapters: list[int]) -> int | None:
    """Where a few last chapters count from 1 again, or a prologue follows them all."""
    for index in chapters[-MOST_CHAPTERS:]:
        if layout.number(index) == 1 and _share(layout, index) <= LARGEST_PREVIEW:
            return index
    below = range(chapters[-1] + 2, len(layout)) if chapters else ()
    return next((index for index in below if is_named(layout, index, PROLOGUE)), None)


def _is_set_apart(layout: Layout, index: int) -> bool:
    """Unlike a sentence of the story."""
    is_emphasised = layout.texts[index][0] in "_*#" or not any(map(str.isalnum, layout.texts[index - 1]))
    return layout.is_title[index] or layout.stands_out(index) or is_emphasised


def _leads_to(layout: Layout, notice: int, first: int) -> bool:
    """With no more than a blurb between them."""
    opening = next((index for index in range(notice, first) if is_named(layout, index, PROLOGUE)), first)
    return layout.prose(notice, opening) < 2 * SHORTEST_STORY


def _has_more_story(layout: Layout, start: int, restart: int) -> bool:
    """An epilogue, or the next part of the same book."""
    is_announced = LIKELY.match(layout.line(start))
    return any(
        (layout.is_part(index) and not is_announced)
        or (is_named(layout, index, FRAME) and not is_named(layout, index, PROLOGUE, AFTERWORD))
        for index in range(start, restart)
    )


def _last_with_cast(layout: Layout) -> int:
    """The last paragraph that names any of the story's people."""
    story = " ".join(text for n, text in enumerate(layout.texts) if _share(layout, n) > LARGEST_PREVIEW)
    cast = cast_of(story)
    prose = (index for index in reversed(range(len(layout))) if layout.is_prose[index])
    return next((index for index in prose if cast.intersection(words_of(layout.texts[index]))), len(layout))


def _is_another_book(layout: Layout, index: int, last_named: int) -> bool:
    """It is for sale, follows the end or has other people, unlike "Extract from the Captain's Log"."""
    above = range(max(0, index - 40), index)
    is_trade = any(
        len(text) < LONGEST_NOTICE and not is_narrative(text) and TRADE.search(text)
        for text in layout.texts[index : index + 3]
    )
    return is_trade or last_named < index or any(is_named(layout, each, THE_END, BACK) for each in above)
