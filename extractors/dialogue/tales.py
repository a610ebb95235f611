"""A long tale that one person tells inside another's story."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.references import NOBODY

if TYPE_CHECKING:
    from avatar.extractors.dialogue.attribution import Attribution

LONG = 500  # tokens of speech
WHOLE = 0.85  # of a chapter
LOOK_BACK = 4  # turns
CONFIDENCE = 0.85


def follow_tales(story: ParsedBook, attributions: list["Attribution"]) -> None:
    """A long speech with no tag goes on from the one before. One that fills a chapter is its narration."""
    tokens = story.tokens
    sizes: dict[int, int] = defaultdict(int)
    for paragraph, span in zip(tokens.paragraphs, tokens.paragraph_ranges, strict=True):
        sizes[paragraph.chapter] += len(span)
    told: dict[tuple[int, Person], int] = defaultdict(int)
    run = 0  # tokens of the speech so far
    for at, turn in enumerate(story.turns):
        goes_on = at > 0 and run >= 3 * LONG and _length(story, at) >= LONG / 3
        run = _length(story, at) + run * goes_on
        if declarer := _declarer(story, at):
            attributions[at] = replace(
                attributions[at], speaker=declarer, confidence=CONFIDENCE, addressees=[]
            )
            run += 3 * LONG
        elif not goes_on and (_length(story, at) < LONG or len(turn.quotes) < 3):
            continue
        chapter = tokens.chapter(turn.first)
        opens = at > 0 and turn.first == tokens.paragraph_ranges[tokens.paragraph[turn.first]].start
        is_open = opens and not (turn.tag or declarer)
        if is_open and (before := _teller(story, attributions, at, sizes[chapter], goes_on)):
            attributions[at] = replace(
                before, confidence=max(before.confidence, CONFIDENCE), method="context"
            )
        if speaker := attributions[at].speaker:
            told[chapter, speaker] += _length(story, at)
    tellers = {chapter: teller for (chapter, teller), size in told.items() if size >= WHOLE * sizes[chapter]}
    tellers = {chapter: one for chapter, one in tellers.items() if chapter not in story.corrected_chapters}
    story.narrators = [
        tellers.get(paragraph.chapter, narrator)
        for paragraph, narrator in zip(tokens.paragraphs, story.narrators, strict=True)
    ]


def _length(story: ParsedBook, at: int) -> int:
    return story.turns[at].stop - story.turns[at].first


def _declarer(story: ParsedBook, at: int) -> Person | None:
    """The Ada Hale of a paper that opens "I, Ada Hale, ..."."""
    first, lower = story.turns[at].first, story.tokens.lower
    start = bisect_left(story.references, first, key=lambda each: each.first)
    for each in story.references[start : start + 2]:
        is_declared = lower[each.first - 2 : each.first] == ["i", ","] and lower[each.stop] == ","
        if each.kind == "name" and each.first - first <= 3 and is_declared and each.person != NOBODY:
            return story.people[each.person]
    return None


def _teller(
    story: ParsedBook, attributions: list["Attribution"], at: int, size: int, goes_on: bool
) -> "Attribution | None":
    tokens, turn, last = story.tokens, story.turns[at], story.turns[at - 1]
    if (goes_on or _length(story, at - 1) >= LONG) and turn.first - last.stop < 40:
        return attributions[at - 1]
    if tokens.chapter(last.first) == tokens.chapter(turn.first) or _length(story, at) < size / 2:
        return None
    # A narrator needs no quotation marks, so the tale is from the other one who last spoke.
    narrator = story.narrators[tokens.paragraph[last.first]]
    before = reversed(attributions[max(0, at - LOOK_BACK) : at])
    return next((each for each in before if narrator and each.speaker and each.speaker is not narrator), None)
