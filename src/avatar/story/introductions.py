"""Where the book says who somebody is. A search for their name would find any mention."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import islice

from avatar.schemas.dialogue import Character, Mention
from avatar.schemas.story import Evidence, Scene
from avatar.story.view import View
from avatar.text.name_forms import find_names
from avatar.text.prose import RUNS_ON, sentence_ends, trimmed

EARLY = 12  # mentions; later ones take the person as known
NEAR = 60  # characters before a name in which a role may be given
REACH = 220  # characters of a sentence on each side of a word, at most

_ROLE_AFTER = re.compile(r"(?:(?:, who)? (?:is|was)|,) (?:an?|the|my|his|her|our|their)\b")
_ROLE_BEFORE = re.compile(
    r"\b(?:(?:[Mm]y|[Hh]is|[Hh]er|[Oo]ur|[Tt]heir|the) (?:[a-z-]+ )?[a-z]+,|name (?:is|was)|named)"
    r"(?: [A-Z][\w.]+){0,2} $"
)


def _early(view: View, person: Character, scenes: Sequence[Scene]) -> list[Mention]:
    mentions = view.story.mentions_of.get(person.character_id, [])
    return list(islice((m for m in mentions if any(s.start <= m.start < s.end for s in scenes)), EARLY))


def introduction(view: View, person: Character, scenes: Sequence[Scene]) -> int | None:
    """The offset of an early mention that gives a role, such as "my cousin, Ned"; else of the first."""
    text, mentions = view.story.text, _early(view, person, scenes)
    with_role = (
        each.start
        for each in mentions
        if _ROLE_AFTER.match(text, each.end)
        or _ROLE_BEFORE.search(text, max(0, each.start - NEAR), each.start)
    )
    return next(with_role, mentions[0].start if mentions else None)


def sentence_at(view: View, offset: int) -> Evidence:
    """The sentence around an offset that has been read, cut short if it is very long or not yet read out."""
    text = view.story.text
    chapter = view.story.chapters[bisect_right(view.story.chapters, offset, key=lambda each: each.start) - 1]
    first, last = max(chapter.start, offset - REACH), min(chapter.end, view.read_to, offset + REACH)
    ends = sentence_ends(text, first, last)
    start = max((each for each in ends if each <= offset), default=first)
    end = min((each for each in ends if each > offset), default=last)
    if start == offset - REACH:
        start = max(start, text.find(" ", start, offset))
    if end == offset + REACH and " " in text[offset + NEAR : end]:
        end = text.rindex(" ", offset, end)
    start, end = trimmed(text, start, end)
    return Evidence(chapter=chapter.chapter, start=start, end=end, text=text[start:end])


def sentences_with(view: View, words: str) -> list[Evidence]:
    """All that have been read and hold these words, whatever their case and the marks between them."""
    text, language = view.story.text, view.story.language
    between = r"[\W_]{0,3}" if RUNS_ON.search(words) else r"[\W_]{1,4}"
    phrase = between.join(map(re.escape, re.findall(r"[^\W_]+", words)))
    pattern = re.compile(
        phrase if RUNS_ON.search(words) else rf"(?<![^\W_]){phrase}s?(?![^\W_])", re.IGNORECASE
    )
    spans = [
        (each.start, min(each.end, view.read_to))
        for each in view.story.chapters
        if phrase and each.start < view.read_to
    ]
    offsets = [found.start() for span in spans for found in pattern.finditer(text, *span)]
    if language != "en" and not RUNS_ON.search(words):  # it may be inflected
        uses = (
            find_names(text[start:end], [words], language, any_case=True, offset=start)
            for start, end in spans
        )
        offsets = sorted({*offsets, *(use.start for each in uses for use in each)})
    return list({(found := sentence_at(view, each)).start: found for each in offsets}.values())
