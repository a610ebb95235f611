"""Divides chapters into scenes."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise

from avatar.extractors.paragraph_cues import COMING_OR_GOING, EDGE, NEW_TIME, ParagraphCues, read_paragraphs
from avatar.extractors.presence import PresenceTracker, behind_the_back
from avatar.schemas.book import Book
from avatar.schemas.dialogue import Dialogue
from avatar.schemas.story import Scene

SHORTEST = 120  # words
LONGEST = 1500
REACH = 5  # paragraphs either side of a break whose casts are compared


def find_scenes(book: Book, dialogue: Dialogue) -> list[Scene]:
    scenes: list[Scene] = []
    names = {character.character_id: character.name for character in dialogue.characters}
    tracker = PresenceTracker()
    for chapter in book.chapters:
        parts = _divided(read_paragraphs(book.text, chapter, dialogue, names))
        for part, present in zip(parts, tracker.through(parts), strict=True):
            scene = Scene(
                chapter=chapter.chapter,
                start=part[0].start,
                end=part[-1].end,
                scene=len(scenes),
                present=sorted(present),
                narrator=part[0].narrator,
                private=[each for name in sorted(present) for each in behind_the_back(part, name)],
            )
            scenes.append(scene)
    return scenes


def _divided(chapter: Sequence[ParagraphCues]) -> list[Sequence[ParagraphCues]]:
    """A change of narrator always opens a scene."""
    sections = (list(section) for _, section in groupby(chapter, lambda paragraph: paragraph.narrator))
    return [
        section[first:last]
        for section in sections
        for first, last in pairwise([0, *_breaks(section), len(section)])
    ]


def _breaks(paragraphs: Sequence[ParagraphCues]) -> list[int]:
    """The paragraphs that open a scene: strongest first, then whatever keeps scenes short."""
    offsets = [0, *accumulate(paragraph.words for paragraph in paragraphs)]
    strengths = {index: _strength(paragraphs, index) for index in range(1, len(paragraphs))}
    cuts = [0, len(paragraphs)]
    for index in sorted(strengths, key=lambda index: -strengths[index]):
        slot = bisect_left(cuts, index)
        before, after = offsets[index] - offsets[cuts[slot - 1]], offsets[cuts[slot]] - offsets[index]
        if strengths[index] >= 1:
            fits = min(before, after) >= SHORTEST
        else:
            fits = before + after > LONGEST and min(before, after) >= LONGEST / 4
        if fits:
            cuts.insert(slot, index)
    return cuts[1:-1]


def _strength(paragraphs: Sequence[ParagraphCues], index: int) -> float:
    previous, paragraph = paragraphs[index - 1], paragraphs[index]
    if previous.is_a_divider:
        return 3
    before, after = (
        {name for each in side for name in each.voices | each.seen}
        for side in (paragraphs[max(0, index - REACH) : index], paragraphs[index : index + REACH])
    )
    change = 1 - len(before & after) / len(before | after) if before and after else 0.3
    if paragraph.opens_with_speech:
        return change / 2
    opening = paragraph.narration[:EDGE]
    moves = COMING_OR_GOING.search(opening) or COMING_OR_GOING.search(previous.narration[-EDGE:])
    is_new_time = bool(NEW_TIME.search(opening))
    return change * 0.9 + is_new_time * 0.85 + bool(moves) * 0.6 + min(paragraph.words, 100) / 500
