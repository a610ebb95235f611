"""Reads a chapter: chapter and memory, prompt, typed answer, anchors."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from avatar.extractors.reading.anchoring import anchor
from avatar.extractors.reading.answers import Answer, BriefAnswer
from avatar.extractors.reading.brief import anchor_briefly
from avatar.extractors.reading.memory import Memory
from avatar.extractors.reading.pieces import cut, doubtful_speeches, marked
from avatar.extractors.spans import within
from avatar.schemas.book import Book, Chapter
from avatar.schemas.dialogue import Dialogue
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.model import LanguageModel, Message, Request, is_capable, reading_budget
from avatar.schemas.reading import ChapterReading
from avatar.schemas.record import Span
from avatar.templates import render
from avatar.text.language import other_language
from avatar.text.names import Names
from avatar.text.prose import WORD, fold, plain

FRAME_TOKENS = 2000  # the instructions and the schema
LONGEST_PIECE = 20_000  # tokens; notes on more than this would not fit in one answer
BRIEF_PIECE = 1900
ANSWER_TOKENS = range(3000, 16_000)
BRIEF_ANSWER_TOKENS = 160
# The memory is sent with every chapter, so a book of many short ones gets less of it.
MEMORY_SHARE, MEMORY_FOR_A_BOOK, LEAST_MEMORY, MOST_MEMORY = 0.4, 70_000, 500, 4000


class Reader:
    def __init__(self, book: Book, dialogue: Dialogue, scenes: Sequence[Span], model: LanguageModel) -> None:
        self.book, self.dialogue, self.scenes, self.model = book, dialogue, scenes, model
        self.is_brief, self.memory = not is_capable(model), Memory(book.language)
        self.instructions = render(__file__, "read", language=other_language(book.language))
        cast = dialogue.characters if book.language == "en" else []
        self.names = Names(book.text, book.chapters, cast).by_word()
        tokens, budget = model.count_tokens(book.text), reading_budget(model)
        wanted = max(MEMORY_SHARE * tokens, MEMORY_FOR_A_BOOK) / len(book.chapters)
        most = int(min(max(wanted, LEAST_MEMORY), MOST_MEMORY, budget / 5))
        self.memory_tokens = 0 if self.is_brief else most
        room = min(budget - FRAME_TOKENS - self.memory_tokens, LONGEST_PIECE) * 0.92  # marks take some
        room = min(BRIEF_PIECE, model.budget * 0.7) if self.is_brief else room
        self.longest = int(room * len(book.text) / tokens)
        bearers = defaultdict(set)
        for mention in dialogue.mentions:
            bearers[fold(book.text[mention.start : mention.end])].add(mention.character_id)
        self.shared_names = {name for name, keys in bearers.items() if len(keys) > 1}

    def read(
        self, wanted: Sequence[int], known: Mapping[int, ChapterReading[Span]]
    ) -> Iterator[tuple[int, ChapterReading[Span] | UnusableAnswerError]]:
        """Each wanted chapter's reading, or why there is none. The model is told only of earlier chapters."""
        to_read, taken = set(wanted), Counter[str]()
        for note in (note for each in known.values() if each.chapter not in to_read for note in each.notes):
            # A chapter that has moved keeps its notes' ids, so the one now in its place counts on from them.
            prefix, _, number = note.id.partition(".")
            taken[prefix] = max(taken[prefix], int(number) if number.isdecimal() and len(number) < 9 else 0)
        for chapter in self.book.chapters[: max(wanted, default=0)]:
            if chapter.chapter in to_read:
                try:
                    yield chapter.chapter, self._read(chapter, taken[str(chapter.chapter)])
                except UnusableAnswerError as error:
                    yield chapter.chapter, error
            elif chapter.chapter in known:
                self.memory.add(known[chapter.chapter])

    def pieces(self, chapter: Chapter) -> list[Span]:
        pieces = cut(self.book.text, chapter, self.scenes, self.longest)
        return [each for each in pieces if WORD.search(self.book.text, each.start, each.end)]

    def request(self, chapter: Chapter, pieces: Sequence[Span], piece: Span) -> Request[Any]:
        text = self.book.text
        if self.is_brief:
            system, prompt = render(__file__, "brief"), marked(text, piece, [])
            messages = [Message("system", system), Message("user", prompt)]
            return Request(messages, BriefAnswer, BRIEF_ANSWER_TOKENS)
        passage = text[piece.start : piece.end]
        memory = self.memory.recall(passage, self.memory_tokens, self.model.count_tokens)
        prompt = render(
            __file__,
            "chapter",
            memory=memory,
            names=self._names_to_place(piece) if self.book.language == "en" else [],
            chapter=chapter,
            part=pieces.index(piece) + 1,
            parts=len(pieces),
            text=marked(text, piece, doubtful_speeches(text, piece, self.dialogue.lines)),
        )
        room = min(ANSWER_TOKENS.start + self.model.count_tokens(prompt), ANSWER_TOKENS.stop)
        return Request([Message("system", self.instructions), Message("user", prompt)], Answer, room)

    def _read(self, chapter: Chapter, taken: int) -> ChapterReading[Span]:
        text, name, pieces = self.book.text, self.model.name, self.pieces(chapter)
        whole = ChapterReading[Span](chapter=chapter.chapter, model=name, is_brief=self.is_brief)
        for piece in pieces:
            request = self.request(chapter, pieces, piece)
            answer = self.model.generate_json(request.messages, request.schema, max_tokens=request.max_tokens)
            if self.is_brief:
                part = anchor_briefly(answer, text, piece, name, taken + len(whole.notes))
            else:
                speeches = doubtful_speeches(text, piece, self.dialogue.lines)
                part = anchor(answer, text, piece, speeches, self.names, name, taken + len(whole.notes))
            self.memory.add(part)
            whole = _joined(whole, part)
        return whole

    def _names_to_place(self, piece: Span) -> list[str]:
        """Those that are new, or that more than one person bears."""
        mentions = within(self.dialogue.mentions, piece.start, piece.end)
        written = (plain(self.book.text[each.start : each.end]) for each in mentions)
        spelt = {fold(name): name for name in written}
        return [
            name
            for key, name in spelt.items()
            if name.split()[-1][0].isupper()
            and (key in self.shared_names or len(self.memory.bearers.get(key, ())) != 1)
        ]


def _joined(first: ChapterReading[Span], second: ChapterReading[Span]) -> ChapterReading[Span]:
    lists = {key: value + getattr(second, key) for key, value in first if isinstance(value, list)}
    prose = {key: f"{getattr(first, key)} {getattr(second, key)}".strip() for key in ("summary", "gist")}
    dropped = Counter(first.dropped) + Counter(second.dropped)
    return first.model_copy(update={**lists, **prose, "dropped": dict(dropped)})
