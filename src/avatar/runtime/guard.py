"""The fifth step of a turn: each sentence is checked before it is shown."""

import re
from collections.abc import Collection, Iterable, Iterator

from avatar.runtime.record import Fault, TurnRecord
from avatar.store.classifier import classifier
from avatar.store.search import Search
from avatar.story.spoilers import is_later_event
from avatar.story.view import View
from avatar.text.language import ENGLISH
from avatar.text.prose import fold, plain, sentence_ends, sentences, stems
from avatar.text.slurs import SLUR

OUT_OF_CHARACTER = 0.55
EVENT = 0.4  # or prediction
DOUBTFUL = 0.4  # an unfinished sentence that scores this waits for its end

_PROMPT_MARKUP = re.compile(
    r"</?reminder|^\s*(?:system|user|assistant|visitor):|^\s*(?-i:[A-Z][\w.]* ?){1,3}: [\"']", re.IGNORECASE
)
_ALL_BUT_LAST_WORDS = re.compile(r"(?s).*\S\s+\S+(?=(?:\s+\S+){2}\s*$)")
_I = re.compile(r"\b(?:I|[Mm]e|([Mm]y))\b(?:['’]\w+)?")


class Guard:
    def __init__(self, view: View, search: Search, name: str, off: Collection[str]) -> None:
        self.view, self.search, self.name, self.off = view, search, name, off

    def checked(self, pieces: Iterable[str], record: TurnRecord) -> Iterator[str]:
        """The text as it passes. A fault ends it, and is added to the record."""
        # A sentence can give away much before its end, and a retry may repeat one, so those are held whole.
        may_stream = not self._spoilers_remain and not record.rejections
        earlier = [record.reply[start:end] for start, end in sentences(record.reply)]
        shown = 0  # characters of the sentence in hand
        for sentence, is_whole in _growing_sentences(pieces):
            if not is_whole:
                safe = _ALL_BUT_LAST_WORDS.match(sentence)
                if may_stream and safe and safe.end() > shown and not self._fault(sentence, record, DOUBTFUL):
                    yield sentence[shown : safe.end()]
                    shown = safe.end()
            elif fault := self._fault(sentence, record, OUT_OF_CHARACTER):
                record.rejections.append(fault)
                return
            else:
                if rest := _unsaid(sentence, earlier)[shown:]:
                    yield rest
                shown = 0

    @property
    def _spoilers_remain(self) -> bool:
        return "spoilers" not in self.off and self.view.position < self.view.story.end

    def _fault(self, sentence: str, record: TurnRecord, threshold: float) -> Fault | None:
        if SLUR.search(sentence):
            return "slur"
        may_step_out = "voice" in self.off or record.intent in ("distress", "asks_if_real")
        if not may_step_out and _out_of_character(sentence, record) >= threshold:
            return "out_of_character"
        return "spoiler" if self._spoilers_remain and self._spoils(sentence, record) else None

    def _spoils(self, sentence: str, record: TurnRecord) -> bool:
        # The prompt holds all that the user has said, and nothing else from later.
        known = " ".join(each.content for each in record.prompt if each.role != "assistant")
        if self.view.story.names.later_people(sentence, self.view.position, known):
            return True
        if record.language != ENGLISH:
            return False
        if record.later_words & {*stems(sentence)}:
            return True
        # Names would outweigh the kind of sentence in its embedding.
        scores = classifier(__file__, "replies").scores(
            [self.view.story.names.masked(plain(sentence), "someone")]
        )
        kind = max(("prediction", "event", "denial"), key=lambda label: scores[label])
        if kind == "denial" or scores[kind] < EVENT:
            return False
        claim = _I.sub(lambda found: self.name + "'s" * bool(found[1]), plain(sentence))
        recalled = [each.shown for each in record.passages] if record.intent == "asks_for_recap" else []
        return is_later_event(self.view, self.search, claim, recalled, is_prediction=kind == "prediction")


def _out_of_character(sentence: str, record: TurnRecord) -> float:
    label, colon, _ = sentence.removeprefix("The ").partition(":")
    speaks_for_another = colon and any(
        {*fold(label).split()} - {"says"} <= {*fold(each).split()} for each in record.company
    )
    if speaks_for_another or _PROMPT_MARKUP.search(sentence):
        return 1
    model = classifier(__file__, "replies", foreign=record.language != ENGLISH)
    return model.scores([plain(sentence)])["out_of_character"]


def _growing_sentences(pieces: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """The sentence in hand after each word, and whether it is whole. It keeps the space before it."""
    held = ""
    for piece in pieces:
        held += piece
        while cut := next((end for end in sentence_ends(held) if held[:end].strip(" \n.0123456789")), 0):
            cut = len(held[:cut].rstrip())
            yield held[:cut], True
            held = held[cut:]
        if " " in piece and " " in held:
            yield held[: held.rindex(" ")], False
    if held.strip():
        yield held.rstrip(), True


def _unsaid(sentence: str, earlier: list[str]) -> str:
    """What a retry's sentence adds to those already shown, the last of which may have been cut short."""
    if fold(sentence) in map(fold, earlier):
        return ""
    is_continued = earlier and sentence.lstrip().startswith(earlier[-1])
    return sentence.lstrip().removeprefix(earlier[-1]) if is_continued else sentence
