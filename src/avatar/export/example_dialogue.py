"""Picks a card's greetings and example dialogue from what the character really said."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from avatar.schemas.dialogue import CONFIDENT, Line
from avatar.schemas.profile import Profile
from avatar.story.view import View
from avatar.text.prose import WORD, any_of, plain, sentences

GREETINGS = 3
EXCHANGES = 6
NEAR = 200  # characters of narration that may part a remark from its answer
WELCOMING = any_of("""
    good morning, good afternoon, good evening, good day, how do you do, how are you, come in, sit down,
    take a seat, take a chair, welcome, glad to see you, what can I do, who are you, what brings you
""")
ADDRESSING = any_of("you, your")
POINTING = any_of("he, him, his, she, her, they, them, it, this, that, these, those, then, but, so, and")


@dataclass(frozen=True)
class Speech:
    """One turn, without the narration that interrupts it."""

    speaker_id: str | None  # None if doubtful
    start: int
    end: int
    text: str


def greetings(view: View, profile: Profile) -> list[str]:
    """Sentences that can be said to a stranger: they name nobody and point back at nothing."""
    spoken = dict.fromkeys(
        speech.text[start:end]
        for scene in _scenes(view)
        for speech in scene
        if speech.speaker_id == profile.character_id
        for start, end in sentences(speech.text)
    )
    fitting = [each for each in spoken if _can_open(each)]
    # Among equals, the earliest: a character is introduced with their most typical words.
    return sorted(fitting, key=lambda each: -_welcome(each, profile))[:GREETINGS]


def exchanges(view: View, profile: Profile) -> list[tuple[str, str]]:
    """Remarks and the character's answers: the best from each stretch of the story so far."""
    found = [
        (remark.text, answer.text)
        for scene in _scenes(view)
        for remark, answer in pairwise(scene)
        if answer.speaker_id == profile.character_id
        and remark.speaker_id not in (None, profile.character_id)
        and answer.start - remark.end <= NEAR
        and len(remark.text.split()) <= 40
        and len(answer.text.split()) <= 80
    ]
    cuts = [len(found) * part // EXCHANGES for part in range(EXCHANGES + 1)]
    stretches = [found[first:last] for first, last in pairwise(cuts) if first < last]
    return [max(stretch, key=lambda pair: _worth(pair[0], pair[1], profile)) for stretch in stretches]


def _can_open(sentence: str) -> bool:
    words = WORD.findall(sentence)
    names_someone = any(word[0].isupper() and word[:2] not in ("I", "I'", "I’") for word in words[1:])
    is_whole = sentence[0].isupper() and sentence[-1] in ".?!"
    return is_whole and 3 <= len(words) <= 20 and not names_someone and not POINTING.search(sentence)


def _welcome(sentence: str, profile: Profile) -> float:
    welcomes = bool(WELCOMING.search(" ".join(sentence.split()[:5])))  # a later "good morning" is a farewell
    addresses = bool(ADDRESSING.search(sentence))
    return 3 * welcomes + 2 * _is_typical(sentence, profile) + addresses


def _worth(remark: str, answer: str, profile: Profile) -> float:
    return remark.endswith("?") + _is_typical(answer, profile) + min(len(answer.split()), 30) / 15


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
