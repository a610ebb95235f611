"""What each paragraph shows of who is there, and of a change of time or company."""

import re
from dataclasses import dataclass

from avatar.extractors.spans import acts, around, within
from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import Dialogue, Mention
from avatar.text.prose import any_of, count_words

LIKELY = 0.5  # confidence at which a line shows that its speaker is there
EDGE = 160  # characters at either end of the narration in which a change is looked for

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
LOOKING_AT = re.compile(r"(?<!had )\b(?:look|glanc|gaz|star|smil|nodd)(?:ed|ing)(?: \w+){0,3} at $")
IN_PERSON = any_of("""
    came, went, sat, stood, rose, walked, entered, looked, turned, smiled, laughed, nodded, bowed,
    listened, took, put, ran, followed, joined, approached, watched, read, felt, saw, heard, shook,
    stared, started, opened, answered, replied, made, coloured, sighed, returned, arrived, appeared
""")
AFTER_A_COMMA = re.compile(r"[,!] (?:[Mm]y )?(?:dear(?:est)? )?$")
OPENS_A_SENTENCE = re.compile(r"""(?:[.!?] |["“‘'])(?:My )?(?:[Dd]ear(?:est)? )?$""")
NOT_NOW = re.compile(r",? (?:who )?(?:had \w+(?:ed|en|ne)|having|would)\b")


@dataclass(frozen=True)
class ParagraphCues:
    start: int
    end: int
    narration: str
    narrator: str | None
    words: int
    has_speech: bool
    speakers: frozenset[str]
    listeners: frozenset[str]
    named: frozenset[str]  # in speech or out of it
    addressed: frozenset[str]  # called by name
    narrated: frozenset[str]  # named by the narration
    actors: tuple[str, ...]  # subjects of the narration, in its own time
    seen: frozenset[str]  # those who are looked at, or do something that shows they are there

    @property
    def voices(self) -> frozenset[str]:
        return self.speakers | self.listeners

    @property
    def opens_with_speech(self) -> bool:
        return self.has_speech and not self.narration[:2].strip(" _").isalnum()

    @property
    def is_a_divider(self) -> bool:
        """Such as a row of asterisks."""
        return not self.has_speech and not any(letter.isalpha() for letter in self.narration)

    @property
    def moves_on(self) -> bool:
        return bool(NEW_TIME.search(self.narration[:EDGE]) or COMING_OR_GOING.search(self.narration[:EDGE]))


def read_paragraphs(
    text: str, chapter: Chapter, dialogue: Dialogue, names: dict[str, str]
) -> list[ParagraphCues]:
    """`names` holds the cast's names by id."""
    spans = (found.span() for found in PARAGRAPH.finditer(text, chapter.start, chapter.end))
    return [_paragraph(text, start, end, dialogue, names) for start, end in spans]


def _paragraph(text: str, start: int, end: int, dialogue: Dialogue, names: dict[str, str]) -> ParagraphCues:
    lines, mentions = within(dialogue.lines, start, end), within(dialogue.mentions, start, end)
    edges = [start, *(edge for line in lines for edge in (line.start, line.end)), end]
    likely = [line for line in lines if line.speaker and line.confidence >= LIKELY]
    actors = [each for each in mentions if acts(text, each) and not NOT_NOW.match(text, each.end)]
    told = around(dialogue.narrations, start)
    return ParagraphCues(
        start=start,
        end=end,
        narration=" ".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)),
        narrator=told.narrator if told else None,
        words=count_words(text[start:end]),
        has_speech=bool(lines),
        speakers=frozenset(line.speaker for line in likely if line.speaker),
        # Only a sole addressee is sure enough; a longer list takes in people who are just spoken of.
        listeners=frozenset(line.addressees[0] for line in likely if len(line.addressees) == 1),
        named=frozenset(names[each.character_id] for each in mentions),
        addressed=frozenset(names[each.character_id] for each in mentions if _is_called(text, each)),
        narrated=frozenset(names[each.character_id] for each in mentions if not each.in_speech),
        actors=tuple(names[each.character_id] for each in actors),
        seen=frozenset(names[each.character_id] for each in actors if IN_PERSON.match(text, each.end + 1))
        | {names[each.character_id] for each in mentions if _is_looked_at(text, each)},
    )


def _is_looked_at(text: str, mention: Mention) -> bool:
    is_theirs = text[mention.end : mention.end + 1] in ("'", "’")  # it may be their letter
    looks = LOOKING_AT.search(text, max(0, mention.start - 50), mention.start)
    return bool(looks) and not (mention.in_speech or is_theirs)


def _is_called(text: str, mention: Mention) -> bool:
    before, after = text[max(0, mention.start - 14) : mention.start], text[mention.end : mention.end + 2]
    return mention.in_speech and bool(
        (AFTER_A_COMMA.search(before) and after[:1] in ",.!?;")
        or (OPENS_A_SENTENCE.search(before) and after == ", ")
    )
