"""Picks a card's example dialogue from what the character really said."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from avatar.schemas.dialogue import CONFIDENT, Line
from avatar.schemas.profile import Profile
from avatar.story.view import View
from avatar.text.prose import count_words, plain

EXCHANGES = 6
NEAR = 200  # characters of narration that may part a remark from its answer


@dataclass(frozen=True)
class Speech:
    """One turn, without the narration that interrupts it."""

    speaker_id: str | None  # None if doubtful
    start: int
    end: int
    text: str


def exchanges(view: View, profile: Profile) -> list[tuple[str, str]]:
    """Remarks and the character's answers: the best from each stretch of the story so far."""
    found = [
        (remark.text, answer.text)
        for scene in _scenes(view)
        for remark, answer in pairwise(scene)
        if answer.speaker_id == profile.character_id
        and remark.speaker_id not in (None, profile.character_id)
        and answer.start - remark.end <= NEAR
        and count_words(remark.text) <= 40
        and count_words(answer.text) <= 80
    ]
    cuts = [len(found) * part // EXCHANGES for part in range(EXCHANGES + 1)]
    stretches = [found[first:last] for first, last in pairwise(cuts) if first < last]
    return [max(stretch, key=lambda pair: _worth(pair[0], pair[1], profile)) for stretch in stretches]


def _worth(remark: str, answer: str, profile: Profile) -> float:
    return remark.endswith(("?", "？")) + _is_typical(answer, profile) + min(count_words(answer), 30) / 15


def _is_typical(text: str, profile: Profile) -> bool:
    return any(" " in each.phrase and each.phrase.lower() in text.lower() for each in profile.speech_patterns)


def _scenes(view: View) -> Iterator[list[Speech]]:
    for scene in view.scenes:
        turns = groupby(view.story.lines_in(scene.start, scene.end), key=lambda line: line.turn)
        yield [_speech(view.story.text, list(lines)) for _, lines in turns]


def _speech(text: str, lines: Sequence[Line]) -> Speech:
    """A comma that only led to "she said." becomes the full stop that it stood for."""
    tags = [text[line.end : following.start] for line, following in pairwise(lines)]
    pieces = [
        line.text[:-1] + "."
        if line.text.endswith(",") and tag.rstrip(" \n\"'“‘").endswith(".")
        else line.text
        for line, tag in zip(lines, [*tags, "."], strict=True)
    ]
    speaker_id = lines[0].speaker_id if lines[0].confidence >= CONFIDENT else None
    return Speech(speaker_id, lines[0].start, lines[-1].end, plain(" ".join(pieces)))
