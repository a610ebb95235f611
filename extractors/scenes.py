"""Divides chapters into scenes, and finds who is in each."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from avatar.extractors.spans import acts, within
from avatar.schemas.book import Book, Chapter
from avatar.schemas.dialogue import Dialogue
from avatar.schemas.story import Scene
from avatar.text.prose import any_of

SHORTEST = 120  # words
LONGEST = 1500
REACH = 5  # paragraphs either side of a break whose casts are compared
LIKELY = 0.5  # confidence at which a line shows that its speaker is there

PARAGRAPH = re.compile(r"\S.*(?:\n.+)*")
NEW_TIME = any_of("""
    next day, next morning, next evening, following day, following morning, that night, that evening,
    that afternoon, one day, one morning, one evening, one night, days later, days after, hours later,
    hour later, hour afterwards, weeks later, weeks after, o'clock, meanwhile, in the meantime, after
    dinner, after breakfast, after tea, after supper, the morrow, in the evening, in the morning, in the
    afternoon, arrived at, on reaching, we reached, they reached, returned home
""")
COMING_OR_GOING = any_of("""
    left the room, quitted the room, went away, went out, was gone, were gone, had gone, had left,
    withdrew, departed, took leave, took his leave, took her leave, were alone, left alone, entered the
    room, came in, was shown in, was announced, door opened
""")
IN_PERSON = any_of("""
    came, went, sat, stood, rose, walked, entered, looked, turned, smiled, laughed, nodded, bowed,
    listened, took, put, ran, followed, joined, approached, watched, read, felt, saw, heard, shook,
    stared, started, opened, answered, replied, made, coloured, sighed, returned, arrived, appeared
""")


@dataclass(frozen=True)
class _Paragraph:
    start: int
    end: int
    narration: str
    words: int
    voices: frozenset[str]  # those who speak or are spoken to
    actors: tuple[str, ...]  # subjects of the narration
    seen: frozenset[str]  # actors who do something that shows they are there
    has_speech: bool

    @property
    def opens_with_speech(self) -> bool:
        return self.has_speech and not self.narration[:2].strip(" _").isalnum()


def find_scenes(book: Book, dialogue: Dialogue) -> list[Scene]:
    scenes: list[Scene] = []
    names = {character.character_id: character.name for character in dialogue.characters}
    for chapter in book.chapters:
        paragraphs = _paragraphs(book.text, chapter, dialogue, names)
        narrator = next((c.name for c in dialogue.characters if chapter.chapter in c.narrates), None)
        for first, last in pairwise([0, *_breaks(paragraphs), len(paragraphs)] if paragraphs else []):
            start, end = paragraphs[first].start, paragraphs[last - 1].end
            present = _present(paragraphs[first:last], narrator)
            if first and _goes_on(paragraphs[first:last]):
                present = sorted({*present, *scenes[-1].present})
            scenes.append(
                Scene(chapter=chapter.chapter, start=start, end=end, scene=len(scenes), present=present)
            )
    return scenes


def _paragraphs(text: str, chapter: Chapter, dialogue: Dialogue, names: dict[str, str]) -> list[_Paragraph]:
    paragraphs = []
    for found in PARAGRAPH.finditer(text, chapter.start, chapter.end):
        start, end = found.span()
        lines = within(dialogue.lines, start, end)
        edges = [start, *(edge for line in lines for edge in (line.start, line.end)), end]
        narration = " ".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        likely = [line for line in lines if line.speaker and line.confidence >= LIKELY]
        # Only a sole addressee is sure enough; a longer list takes in people who are just spoken of.
        listeners = [line.addressees[0] for line in likely if len(line.addressees) == 1]
        voices = frozenset([*(line.speaker for line in likely if line.speaker), *listeners])
        actors = [each for each in within(dialogue.mentions, start, end) if acts(text, each)]
        seen = frozenset(names[each.character_id] for each in actors if IN_PERSON.match(text, each.end + 1))
        subjects = tuple(names[each.character_id] for each in actors)
        paragraphs.append(
            _Paragraph(start, end, narration, len(found[0].split()), voices, subjects, seen, bool(lines))
        )
    return paragraphs


def _breaks(paragraphs: Sequence[_Paragraph]) -> list[int]:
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


def _strength(paragraphs: Sequence[_Paragraph], index: int) -> float:
    previous, paragraph = paragraphs[index - 1], paragraphs[index]
    if not previous.has_speech and not any(letter.isalpha() for letter in previous.narration):
        return 3  # a row of asterisks
    before, after = (
        {name for each in side for name in each.voices | each.seen}
        for side in (paragraphs[max(0, index - REACH) : index], paragraphs[index : index + REACH])
    )
    change = 1 - len(before & after) / len(before | after) if before and after else 0.3
    if paragraph.opens_with_speech:
        return change / 2
    opening = paragraph.narration[:160]
    moves = COMING_OR_GOING.search(opening) or COMING_OR_GOING.search(previous.narration[-160:])
    return (
        change * 0.9
        + bool(NEW_TIME.search(opening)) * 0.85
        + bool(moves) * 0.6
        + min(paragraph.words, 100) / 500
    )


def _goes_on(paragraphs: Sequence[_Paragraph]) -> bool:
    """Whether a scene keeps the last one's company: talk goes on, or narration in the same place."""
    is_narration = not any(paragraph.has_speech for paragraph in paragraphs)
    opening = paragraphs[0].narration[:160]
    moves = NEW_TIME.search(opening) or COMING_OR_GOING.search(opening)
    return paragraphs[0].opens_with_speech or (is_narration and not moves)


def _present(paragraphs: Sequence[_Paragraph], narrator: str | None) -> list[str]:
    present = {name for paragraph in paragraphs for name in paragraph.voices | paragraph.seen}
    # Narration also names those who are only thought of, so of its subjects just the chief one counts.
    subjects = Counter(name for paragraph in paragraphs for name in paragraph.actors)
    present.update(name for name, count in subjects.most_common(1) if count > 1 or not present)
    if narrator:  # who tells a scene knows it
        present.add(narrator)
    return sorted(present)
