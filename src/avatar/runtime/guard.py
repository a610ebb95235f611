"""Checks on what the user says and on what the model answers."""

import re
import tomllib
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from avatar.runtime.view import View
from avatar.schemas.profile import Voice
from avatar.text.language import language_by_script
from avatar.text.prose import CONTRACTION, WORD, any_of, sentence_ends, sentences

Fault = Literal["spoiler", "modern", "out_of_character", "slur"]

HELD_WORDS = 4  # as long as the longest cue, so that no part of one is shown
MODERN_BOOK = 5  # a book with so many of the modern words is set in our own time

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_CUES = {name: any_of(cues) for name, cues in _LISTS["cues"].items()}
SLUR = _CUES["slur"]
_NARRATION = re.compile(
    r"</?(?:reminder|recollection)|[\[(](?:system|note|ooc|you\])|^\((?!\w\))|^(?:system|user|assistant|visitor):"
    r"|\[(?-i:[A-Z][a-z])",  # a speaker's label, copied from a recollection
    re.IGNORECASE | re.MULTILINE,
)
_OF_ONESELF = any_of("my, I am, I'm, call me")
_LAST_WORDS = re.compile(rf"(?:\S+\s+){{0,{HELD_WORDS}}}\S*$")


class Rejected(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def stock_answer(key: str, message: str, name: str) -> str:
    answers = _LISTS["answers"].get(language_by_script(message), _LISTS["answers"]["English"])
    return str(answers[key].format(name=name))


def straight_answer(message: str, name: str) -> str | None:
    """For someone in distress, or asking whether this is a person. No model is trusted with these."""
    key = next((key for key in ("distress", "is_this_a_person") if _CUES[key].search(message)), None)
    return stock_answer(key, message, name) if key else None


@dataclass(frozen=True)
class Guard:
    view: View
    known: str  # all that the user has said, with the character's own names and the user's files
    off: Collection[str] = ()
    foreign: bool = False  # whether the reply is not in English

    @property
    def spoilers_remain(self) -> bool:
        return "spoilers" not in self.off and self.view.position < self.view.story.end

    def modern_things(self, text: str) -> list[str]:
        in_book = self.view.story.words_matching(_CUES["modern"])
        found = dict.fromkeys(_CUES["modern"].findall(text))
        return [] if len(in_book) >= MODERN_BOOK else [word for word in found if word.lower() not in in_book]

    def unheard_of(self, message: str, own_names: str) -> list[str]:
        """What the user speaks of that the character cannot know: later names, and later times."""
        names = self.view.story.names
        capitalised = WORD.sub(
            lambda found: found[0].title() if names.is_name(found[0]) else found[0], message
        )
        later = names.unmet(capitalised, self.view.position, own_names, strangers=False)
        if "?" not in message and _OF_ONESELF.search(message):  # the user's own Lucy is not the book's
            later = []
        whole = [name for name in later if not any(name in other.split() for other in later if other != name)]
        return [*whole, *self.modern_things(message)]

    def fault(self, reply: str) -> Fault | None:
        view, known = self.view, self.known.lower()
        # Other languages capitalise other words, so only the book's own names can be told there.
        if self.spoilers_remain and view.story.names.unmet(
            reply, view.position, self.known, strangers=not self.foreign
        ):
            return "spoiler"
        if SLUR.search(reply):
            return "slur"
        if "voice" in self.off:
            return None
        if _NARRATION.search(reply) or _CUES["out_of_character"].search(reply):
            return "out_of_character"
        return "modern" if any(word.lower() not in known for word in self.modern_things(reply)) else None

    def checked(self, pieces: Iterator[str]) -> Generator[str, None, None]:
        """The reply as it passes the checks; raises `Rejected` before any faulty part is given out."""
        reply, shown = "", 0
        with closing(pieces):  # type: ignore[type-var]
            for piece in pieces:
                reply = (reply + piece).lstrip()
                if (safe := self._safe_end(reply, shown)) > shown:
                    self._check(reply[: max(safe, reply.rfind(" "))])
                    yield reply[shown:safe]
                    shown = safe
        self._check(reply)
        if rest := reply[shown:].rstrip():
            yield rest

    def _safe_end(self, reply: str, shown: int) -> int:
        """A sentence can give away much before its name, so it is held whole while spoilers remain."""
        whole = max(sentence_ends(reply, shown), default=shown)
        held = _LAST_WORDS.search(reply, shown)
        return whole if self.spoilers_remain or not held else max(whole, held.start())

    def _check(self, reply: str) -> None:
        if fault := self.fault(reply):
            raise Rejected(fault)


def drift(voice: Voice, replies: Sequence[str]) -> str | None:
    """How the last few replies differ most from the measured voice, if they do."""
    text = " ".join(replies[-3:])
    spoken = [text[start:end] for start, end in sentences(text)]
    if len(spoken) < 3 or voice.words < 300 or language_by_script(text):
        return None
    if (
        sum(bool(CONTRACTION.search(each)) for each in spoken) / len(spoken)
        > 0.25 + 2 * voice.contraction_share
    ):
        return "contractions"
    if sum("!" in each for each in spoken) / len(spoken) > 0.25 + 2 * voice.exclamation_share:
        return "exclamations"
    return "long sentences" if len(text.split()) / len(spoken) > 2 * voice.words_per_sentence else None
