"""The fifth step of a turn: each sentence is checked before it is shown."""

import re
from collections.abc import Collection, Iterable, Iterator

from avatar.runtime.classifier import classifier
from avatar.runtime.record import Fault, TurnRecord
from avatar.store.search import Search
from avatar.story.spoilers import is_later_event
from avatar.story.view import View
from avatar.text.language import ENGLISH
from avatar.text.prose import plain, sentence_ends
from avatar.text.slurs import SLUR

OUT_OF_CHARACTER = 0.55
DENIAL = 0.5

_PROMPT_MARKUP = re.compile(r"</?reminder|^\s*(?:system|user|assistant|visitor):", re.IGNORECASE)
_I = re.compile(r"\b(?:I|[Mm]e|([Mm]y))\b(?:['’]\w+)?")


class Guard:
    def __init__(self, view: View, search: Search, name: str, off: Collection[str]) -> None:
        self.view, self.search, self.name, self.off = view, search, name, off

    def fault(self, sentence: str, record: TurnRecord) -> Fault | None:
        if SLUR.search(sentence):
            return "slur"
        scores = classifier("replies", foreign=record.language != ENGLISH).scores([plain(sentence)])
        may_step_out = "voice" in self.off or record.intent in ("distress", "asks_if_real")
        if not may_step_out and (
            scores["out_of_character"] >= OUT_OF_CHARACTER or _PROMPT_MARKUP.search(sentence)
        ):
            return "out_of_character"
        if "spoilers" in self.off or self.view.position == self.view.story.end:
            return None
        # The prompt holds all that the user has said, and nothing else from later.
        known = " ".join(each.content for each in record.prompt if each.role != "assistant")
        if self.view.story.names.later_people(sentence, self.view.position, known):
            return "spoiler"
        if record.language != ENGLISH or scores["denial"] >= DENIAL:
            return None
        claim = _I.sub(lambda found: self.name + "'s" * bool(found[1]), plain(sentence))
        return "spoiler" if is_later_event(self.view, self.search, claim) else None


def whole_sentences(pieces: Iterable[str]) -> Iterator[str]:
    """A stream, regrouped. Each sentence comes with the space before it."""
    held = ""
    for piece in pieces:
        held += piece
        while cut := next((end for end in sentence_ends(held) if held[:end].strip(" \n.0123456789")), 0):
            cut = len(held[:cut].rstrip())
            yield held[:cut]
            held = held[cut:]
    if held.strip():
        yield held.rstrip()
