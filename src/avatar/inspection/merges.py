"""Finds characters who may be two people, and pairs who may be one."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from avatar.schemas.dialogue import CONFIDENT, Character, Dialogue
from avatar.schemas.record import Record
from avatar.text.prose import listed, words

TITLES = ({"mr", "sir", "lord"}, {"mrs", "lady"}, {"miss"})  # one person seldom has titles from two of these
SELF_NAMINGS = 3
SELF_SHARE = 0.2  # of all the times that anyone says the name
EXCUSED = re.compile(r"""(?<!\w)[‘“'"]|\bname\b""")  # they quote someone, or introduce themselves


class Doubt(Record):
    character: str
    reason: str


def doubtful_merges(dialogue: Dialogue) -> list[Doubt]:
    """Among those who speak, the most talkative first."""
    speakers = sorted((each for each in dialogue.characters if each.lines), key=lambda each: -each.lines)
    self_namings = _self_namings(dialogue)
    return [
        Doubt(character=each.name, reason=reason)
        for each in speakers
        for reason in _reasons(each, speakers, self_namings.get(each.character_id, 0))
    ]


def _reasons(character: Character, speakers: Sequence[Character], self_namings: int) -> Iterator[str]:
    names = [alias.text for alias in character.aliases if alias.text[:1].isupper()]
    if len(unrelated := _unrelated(names)) > 1:
        yield f"joins names with no word in common: {listed(unrelated)}"
    titled = (next((name for name in names if titles & {*words(name)[:1]}), None) for titles in TITLES)
    if len(clashing := [name for name in titled if name]) > 1:
        yield f"joins different titles: {listed(clashing)}"
    if self_namings:
        yield f"says their own name {self_namings} times"
    for other in speakers:
        if other is not character and other.name in names:
            yield f"is also called {other.name}, who is listed apart"


def _unrelated(names: Sequence[str]) -> list[str]:
    """One name from each group of names that are linked by shared words."""
    groups: dict[str, set[str]] = {}
    for name in names:
        joined = set(words(name))
        linked = [first for first, group in groups.items() if group & joined]
        groups[linked[0] if linked else name] = joined.union(*(groups.pop(first) for first in linked))
    return list(groups)


def _self_namings(dialogue: Dialogue) -> dict[str, int]:
    """People seldom speak of themselves by name, so one who does may be standing in for two."""
    spoken = [mention for mention in dialogue.mentions if mention.in_speech]
    by_anyone, by_self = Counter(mention.character_id for mention in spoken), Counter[str]()
    for mention in spoken:
        index = bisect_right(dialogue.lines, mention.start, key=lambda line: line.start) - 1
        if index >= 0 and (line := dialogue.lines[index]).speaker_id == mention.character_id:
            is_theirs = mention.end <= line.end and line.confidence >= CONFIDENT
            if is_theirs and not EXCUSED.search(line.text[: mention.start - line.start]):
                by_self[mention.character_id] += 1
    return {key: n for key, n in by_self.items() if n >= max(SELF_NAMINGS, SELF_SHARE * by_anyone[key])}
