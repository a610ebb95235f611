"""The fifth step of a turn: each sentence is checked before it is shown."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import tee

from avatar.llm.base import Backend
from avatar.runtime.record import Fault, TurnRecord
from avatar.runtime.spoiler_check import spoiling
from avatar.runtime.translation import translate_for
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.model import is_capable
from avatar.store.classifier import classifier
from avatar.store.search import Search
from avatar.story.spoilers import Spoilers
from avatar.story.view import View
from avatar.text.language import ENGLISH, detect_language
from avatar.text.prose import count_words, fold, plain, sentence_ends, sentences, stems
from avatar.text.slurs import SLUR

OUT_OF_CHARACTER = 0.55
EVENT = 0.4  # or prediction
LEAST_WORDS = 4  # a shorter sentence matches too much
DOUBTFUL = 0.4  # an unfinished sentence that scores this waits for its end

_PROMPT_MARKUP = re.compile(
    r"</?reminder|^\s*(?:system|user|assistant|visitor):|^\s*(?-i:[A-Z][\w.]* ?){1,3}: [\"']", re.IGNORECASE
)
_ALL_BUT_LAST_WORDS = re.compile(r"(?s).*\S\s+\S+(?=(?:\s+\S+){2}\s*$)")
_I = re.compile(r"\b(?:I|[Mm]e|([Mm]y))\b(?:['’]\w+)?")


class Guard:
    def __init__(
        self, view: View, search: Search, name: str, off: Collection[str], model: Backend | None = None
    ) -> None:
        """A capable `model` has the last word on later events. A small one translates for the check."""
        self.view, self.name, self.off, self.model = view, name, off, model
        self.is_capable = model is not None and is_capable(model)
        self.spoilers = Spoilers(view, search)

    def checked(self, pieces: Iterable[str], record: TurnRecord) -> Iterator[str]:
        """The text as it passes. A fault ends it, and is added to the record."""
        # A sentence can give away much before its end, and a retry may repeat one, so those are held whole.
        may_stream = not self._spoilers_remain and not record.rejections
        earlier = [record.reply[start:end] for start, end in sentences(record.reply)]
        growing, ahead = tee(_growing_sentences(pieces))
        # The model is asked once at most, and only when it has finished, as a server may have one slot.
        asked = cache(lambda: self._found_by_asking([each for each, is_whole in ahead if is_whole], record))
        shown = 0  # characters of the sentence in hand
        for sentence, is_whole in growing:
            if not is_whole:
                safe = _ALL_BUT_LAST_WORDS.match(sentence)
                if may_stream and safe and safe.end() > shown and not self._fault(sentence, record, DOUBTFUL):
                    yield sentence[shown : safe.end()]
                    shown = safe.end()
            elif (fault := self._fault(sentence, record, OUT_OF_CHARACTER)) or self._spoils(
                sentence, record, asked
            ):
                record.rejections.append(fault or "spoiler")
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
        if not may_step_out and self._out_of_character(sentence, record) >= threshold:
            return "out_of_character"
        return "spoiler" if self._spoilers_remain and self._names_later_people(sentence, record) else None

    def _spoils(self, sentence: str, record: TurnRecord, asked: Callable[[], set[str]]) -> bool:
        if not self._spoilers_remain:
            return False
        if self.model and not self.model.english_only:
            if {self.view.story.language_name, record.language, detect_language(sentence)} != {ENGLISH}:
                return record.intent != "distress" and sentence in asked()
            if self.is_capable:
                with suppress(UnusableAnswerError):  # then it is checked as a small model's is
                    return self._is_worth_asking(sentence, record) and sentence in asked()
        return self._seems_later(sentence, record)

    def _found_by_asking(self, reply: list[str], record: TurnRecord) -> set[str]:
        assert self.model
        if self.is_capable:
            numbers = spoiling(self.model, record.prompt, reply)
            return {sentence for number, sentence in enumerate(reply) if number in numbers}
        is_books = self.view.story.language_name == record.language != ENGLISH
        pairs = zip(reply, reply if is_books else translate_for(self.view, self.model, reply), strict=True)
        tests = self._names_later_people, self._seems_later
        return {sentence for sentence, told in pairs if any(test(told, record) for test in tests)}

    def _names_later_people(self, sentence: str, record: TurnRecord) -> bool:
        # The prompt holds all that the user has said, and nothing else from later.
        given = (each.content for each in record.prompt if each.role != "assistant")
        known = " ".join([record.english, record.in_books_language, *given])
        return bool(self.view.later_people(sentence, known))

    def _is_worth_asking(self, sentence: str, record: TurnRecord) -> bool:
        if record.later_words:  # the question looks ahead
            return True
        return len(stems(sentence)) > 1 and self.spoilers.may_be_later(self._claim(sentence))

    def _claim(self, sentence: str) -> str:
        return _I.sub(lambda found: self.name + "'s" * bool(found[1]), plain(sentence))

    def _seems_later(self, sentence: str, record: TurnRecord) -> bool:
        """`sentence` is in the book's language."""
        recalled = [each.shown for each in record.passages]
        if self.view.story.language != "en":
            is_telling = count_words(sentence) >= LEAST_WORDS
            return is_telling and self.spoilers.is_later_event(plain(sentence), recalled, is_prediction=False)
        if record.later_words & {*stems(sentence)}:
            return True
        # Names would outweigh the kind of sentence in its embedding.
        scores = classifier(__file__, "replies").scores(
            [self.view.story.names.masked(plain(sentence), "someone")]
        )
        kind = max(("prediction", "event", "denial"), key=lambda label: scores[label])
        if kind == "denial" or scores[kind] < EVENT:
            return False
        return self.spoilers.is_later_event(
            self._claim(sentence), recalled, is_prediction=kind == "prediction"
        )

    def _out_of_character(self, sentence: str, record: TurnRecord) -> float:
        label, colon, _ = sentence.removeprefix("The ").partition(":")
        speaks_for_another = colon and any(
            {*fold(label).split()} - {"says"} <= {*fold(each).split()} for each in record.company
        )
        if speaks_for_another or _PROMPT_MARKUP.search(sentence):
            return 1
        foreign = record.language != ENGLISH
        if foreign and self.is_capable:  # it seldom slips, and the check would take a large download
            return 0
        return classifier(__file__, "replies", foreign=foreign).scores([plain(sentence)])["out_of_character"]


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
