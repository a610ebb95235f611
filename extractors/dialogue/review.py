"""Asks a language model about the lines whose speaker is doubtful."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from avatar.schemas.book import Book
from avatar.schemas.dialogue import CONFIDENT, Character, Dialogue, Line
from avatar.schemas.errors import ModelError, UnusableAnswerError
from avatar.schemas.model import LanguageModel, Question
from avatar.templates import render

SOMEBODY_ELSE = "somebody else"
MOST_QUESTIONS, MOST_OPTIONS = 12, 8
REACHES = (1500, 700, 300, 100)  # characters around the doubtful lines; the first that fits is used
NEAR = 6  # turns between doubtful lines that are asked about together
LONGEST_STRETCH = 500  # characters kept of one speech, or of the narration between two
SPARE_TOKENS = 100  # for the back end's own wording
# A model's certainty is not calibrated, so it counts for this much at most.
AGREED, OVERRULED = 0.9, 0.75


@dataclass(frozen=True)
class _Request:
    turns: list[int]
    context: str
    questions: list[Question]


def review_doubtful(book: Book, dialogue: Dialogue, model: LanguageModel) -> Dialogue:
    """The dialogue, with the model's speaker for each line below CONFIDENT."""
    answers: dict[int, tuple[str, float]] = {}
    refused: list[UnusableAnswerError] = []
    for request in _Packer(book, dialogue, model).requests():
        try:
            chances = model.choose(request.context, request.questions)
        except UnusableAnswerError as error:
            refused.append(error)
            continue
        for turn, question, odds in zip(request.turns, request.questions, chances, strict=True):
            answers[turn] = question.options[odds.index(max(odds))], max(odds)
    if refused and not answers:
        raise refused[0]
    warnings = list(dialogue.warnings)
    if refused:
        warnings.append(
            f"{model.name} gave no usable answer for {len(refused)} passages, whose lines stay doubtful."
        )
    cast = {character.name: character for character in dialogue.characters}
    lines = [
        _revised(line, *answers[line.turn], cast) if line.turn in answers else line for line in dialogue.lines
    ]
    return dialogue.model_copy(
        update={"lines": lines, "characters": _recounted(dialogue.characters, lines), "warnings": warnings}
    )


def _revised(line: Line, name: str, chance: float, cast: dict[str, Character]) -> Line:
    if name == line.speaker:
        return line.model_copy(
            update={"confidence": max(line.confidence, round(AGREED * chance, 3)), "method": "model"}
        )
    if chance <= line.confidence:
        return line
    speaker = cast.get(name)
    # If the supposed listener is the speaker, the supposed speaker is the listener.
    heard = [line.speaker if one == name else one for one in line.addressees]
    update = {
        "speaker": speaker.name if speaker else None,
        "speaker_id": speaker.character_id if speaker else None,
        "addressees": [one for one in heard if one],
        "confidence": round(OVERRULED * chance, 3) if speaker else 0.0,
        "method": "model",
    }
    return line.model_copy(update=update)


def _recounted(characters: list[Character], lines: list[Line]) -> list[Character]:
    counts = Counter(line.speaker_id for line in lines)
    firsts = {line.speaker_id: line.chapter for line in reversed(lines)}
    recounted = [
        one.model_copy(
            update={
                "lines": counts[one.character_id],
                "first_chapter": min(one.first_chapter, firsts.get(one.character_id, one.first_chapter)),
            }
        )
        for one in characters
    ]
    return sorted(recounted, key=lambda one: -one.lines)


class _Packer:
    """Gathers doubtful turns that lie close together into passages that fit the model's budget."""

    def __init__(self, book: Book, dialogue: Dialogue, model: LanguageModel) -> None:
        self.book, self.dialogue, self.model = book, dialogue, model
        self.turns = {turn: list(lines) for turn, lines in groupby(dialogue.lines, lambda line: line.turn)}
        self.names = {character.character_id: character.name for character in dialogue.characters}
        self.chapters = {chapter.chapter: chapter for chapter in book.chapters}

    def requests(self) -> Iterator[_Request]:
        group: list[int] = []
        for turn, lines in self.turns.items():
            if lines[0].confidence >= CONFIDENT:
                continue
            if group and not self._belongs(turn, group):
                yield from self._fitted(group)
                group = []
            group.append(turn)
        if group:
            yield from self._fitted(group)

    def _belongs(self, turn: int, group: list[int]) -> bool:
        same_chapter = self.turns[turn][0].chapter == self.turns[group[0]][0].chapter
        return same_chapter and turn - group[-1] <= NEAR and len(group) < MOST_QUESTIONS

    def _fitted(self, group: list[int]) -> Iterator[_Request]:
        for reach in REACHES if len(group) == 1 else REACHES[:2]:
            request = self._request(group, reach)
            if len(request.questions[0].options) == 1:
                return  # there is nobody to choose
            asked = [f"{question.text} {question.options}" for question in request.questions]
            if (
                self.model.count_tokens("\n".join([request.context, *asked])) + SPARE_TOKENS
                <= self.model.budget
            ):
                yield request
                return
        if len(group) == 1:
            raise ModelError(
                f"{self.model.name} takes {self.model.budget} tokens, too few to review a line. "
                "Choose a model with a larger context."
            )
        yield from self._fitted(group[: len(group) // 2])
        yield from self._fitted(group[len(group) // 2 :])

    def _request(self, group: list[int], reach: int) -> _Request:
        first, last = self.turns[group[0]][0], self.turns[group[-1]][0]
        chapter = self.chapters[first.chapter]
        start, end = max(chapter.start, first.start - reach), min(chapter.end, last.end + reach)
        lines = self.dialogue.lines
        shown = lines[bisect_left(lines, start, key=_start) : bisect_left(lines, end, key=_start)]
        narrators = [one.name for one in self.dialogue.characters if first.chapter in one.narrates]
        guesses = [self.turns[turn][0].speaker for turn in group]
        names = [*guesses, *narrators, *(line.speaker for line in shown), *self._mentioned(first, end)]
        options = (*[name for name in dict.fromkeys(names) if name][:MOST_OPTIONS], SOMEBODY_ELSE)
        passage = self._passage(group, shown, start, end)
        return _Request(
            group,
            render(
                __file__, "review", passage=passage, narrator=narrators[0] if len(narrators) == 1 else None
            ),
            [Question(render(__file__, "review_question", number=n + 1), options) for n in range(len(group))],
        )

    def _mentioned(self, line: Line, end: int) -> list[str]:
        """The nearest first."""
        mentions = self.dialogue.mentions
        stop = bisect_left(mentions, end, key=lambda mention: mention.start)
        near = sorted(mentions[max(0, stop - 60) : stop], key=lambda mention: abs(mention.start - line.start))
        return [self.names[mention.character_id] for mention in near if mention.chapter == line.chapter]

    def _passage(self, group: list[int], shown: list[Line], start: int, end: int) -> str:
        pieces = []
        for line in shown:
            label = ""
            if line.start == self.turns[line.turn][0].start:
                known = f"{{{line.speaker}}} " if line.confidence >= CONFIDENT else ""
                label = f"[{group.index(line.turn) + 1}] " if line.turn in group else known
            pieces += [_abridged(self.book.text[start : line.start]), label, _abridged(line.text)]
            start = line.end
        return "".join([*pieces, _abridged(self.book.text[start:end])]).strip()


def _start(line: Line) -> int:
    return line.start


def _abridged(text: str) -> str:
    half = LONGEST_STRETCH // 2
    return text if len(text) <= LONGEST_STRETCH else f"{text[:half]} […] {text[-half:]}"
