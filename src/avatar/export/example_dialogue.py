"""Picks a card's example dialogue and opening words from what the character really said."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from avatar.schemas.dialogue import CONFIDENT, Line
from avatar.schemas.profile import Profile
from avatar.story.view import View
from avatar.text.prose import count_words, plain

EXCHANGES = 5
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
    found = _answered(view, profile)
    cuts = [len(found) * part // EXCHANGES for part in range(EXCHANGES + 1)]
    stretches = [found[first:last] for first, last in pairwise(cuts) if first < last]
    best = (max(stretch, key=lambda pair: _worth(pair[0], pair[1], profile)) for stretch in stretches)
    return [(remark.text, answer.text) for remark, answer in best]


def last_exchange(view: View, profile: Profile) -> tuple[str, str, str] | None:
    """Who spoke, what they said and the character's answer: the last full one in their latest chapter."""
    me = view.story.character(profile.character_id).name
    latest = max((scene.chapter for scene in view.scenes if me in scene.present), default=0)
    for remark, answer in reversed(_answered(view, profile)):
        is_full = count_words(remark.text) >= 4 and count_words(answer.text) >= 10 and answer.text[-1] != "?"
        if is_full and latest and remark.start >= view.story.chapters[latest - 1].start:
            speaker = view.story.character(remark.speaker_id or "").name
            return view.names_known_to(me).get(speaker, "Someone"), remark.text, answer.text
    return None


def _answered(view: View, profile: Profile) -> list[tuple[Speech, Speech]]:
    return [
        (remark, answer)
        for scene in _scenes(view)
        for remark, answer in pairwise(scene)
        if answer.speaker_id == profile.character_id
        and remark.speaker_id not in (None, profile.character_id)
        and answer.start - remark.end <= NEAR
        and count_words(remark.text) <= 40
        and count_words(answer.text) <= 80
    ]


def _worth(remark: Speech, answer: Speech, profile: Profile) -> float:
    """Most to a typical answer, after a remark that is long enough to make sense alone."""
    lengths = min(count_words(remark.text), 8) / 4 + min(count_words(answer.text), 30) / 20
    return 1.5 * _is_typical(answer, profile) + lengths


def _is_typical(speech: Speech, profile: Profile) -> bool:
    """Whether the profile quotes it."""
    claims = (*profile.speech_patterns, *profile.values, *profile.reasoning_style)
    quoted = [span for claim in claims for span in claim.evidence]
    quoted += [span for rule in profile.rules for span in rule.evidence]
    return any(span.start < speech.end and speech.start < span.end for span in quoted)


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
