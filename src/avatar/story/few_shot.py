"""A few real exchanges, set before the conversation so that the model falls into the voice.

Given as a list of samples, they are recited. Given as its own earlier turns, they are imitated.
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from math import ceil

from avatar.schemas.dialogue import CONFIDENT, Line
from avatar.schemas.model import Message
from avatar.store.keywords import Keywords
from avatar.story.view import View
from avatar.text.prose import any_of, count_words, plain, sentences
from avatar.text.slurs import SLUR
from avatar.text.terms import terms

EXCHANGES = 5
HEARD_WORDS = range(3, 26)
ANSWER_WORDS = range(14, 46)
SPEECH_WORDS = range(12, 71)
NEAR = 200  # characters between a speech and its answer

_OF_OTHERS = any_of("he, him, his, she, her, they, them, their")
# The model would go on to address the user so.
_OF_RANK = any_of("majesty, highness, excellency, lordship, ladyship, my lord, your grace")
_ENDED_BY_A_TAG = re.compile(r"[,;](?=$|\0(?!I\b)[A-Z])")  # "To smoke," he said. "It is..."


def few_shot(view: View, character_id: str, keywords: Keywords) -> list[Message]:
    """The most general are taken, since the model would take anything particular for today's news."""
    pairs = [
        (_sentences(heard)[-1], _opening(_sentences(answer)))
        for heard, answer in pairwise(_turns(view))
        if heard[0].speaker_id != character_id == answer[0].speaker_id
        and answer[0].confidence >= CONFIDENT
        and answer[0].start - heard[-1].end < NEAR
    ]
    fitting = [
        (heard, answer)
        for heard, answer in pairs
        if count_words(heard) in HEARD_WORDS
        and count_words(answer) in ANSWER_WORDS
        and view.story.names.masked(heard + answer, "") == heard + answer
        and not (SLUR.search(answer) or _OF_RANK.search(answer))
    ]

    def particularity(pair: tuple[str, str]) -> float:
        rarest = sorted(map(keywords.rarity, terms(" ".join(pair), view.story.language)))[-3:]
        return sum(rarest) + 2 * len(_OF_OTHERS.findall(" ".join(pair)))

    return [
        message
        for heard, answer in sorted(fitting, key=particularity)[:EXCHANGES]
        for message in (Message("user", heard), Message("assistant", answer))
    ]


def own_speeches(view: View, character_id: str, words: int) -> list[str]:
    """From all through the story so far, for a capable model, which takes a manner from a list."""
    said = [
        " ".join(_sentences(turn))
        for turn in _turns(view)
        if turn[0].speaker_id == character_id and turn[0].confidence >= CONFIDENT
    ]
    fitting = [each for each in said if count_words(each) in SPEECH_WORDS and not SLUR.search(each)]
    return fitting[:: max(1, ceil(sum(map(count_words, fitting)) / words))]


def _turns(view: View) -> list[list[Line]]:
    read = (line for line in view.story.lines if line.chapter <= view.position)
    return [list(lines) for _, lines in groupby(read, key=lambda line: (line.chapter, line.turn))]


def _sentences(turn: Sequence[Line]) -> list[str]:
    said = "\0".join(plain(line.text) for line in turn).replace("_", "")
    said = _ENDED_BY_A_TAG.sub(".", said).replace("\0", " ")
    return [said[start:end] for start, end in sentences(said)] or [""]


def _opening(spoken: list[str]) -> str:
    """As many whole sentences as fit."""
    kept = ""
    for sentence in spoken:
        if count_words(f"{kept} {sentence}") >= ANSWER_WORDS.stop:
            break
        kept = f"{kept} {sentence}".strip()
    return kept
