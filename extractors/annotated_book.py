"""A book as sentences, each with who says it or whom it is about."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

from avatar.extractors.paragraph_cues import PARAGRAPH
from avatar.extractors.spans import acts, around, within
from avatar.schemas.book import Book, Chapter
from avatar.schemas.dialogue import CONFIDENT, Character, Dialogue, Line, Mention
from avatar.schemas.record import Span
from avatar.schemas.story import Evidence, Scene
from avatar.text.listed_names import names_in
from avatar.text.names import Names
from avatar.text.prose import count_words, is_whole_sentence, plain, sentences

LONG_SENTENCE = 260  # characters
SHORT_CLAUSE = 70

_SEMICOLON = re.compile(r"[;:] ")
_PRONOUN = re.compile(r"\b(?:(?P<male>[Hh]e|His)|(?P<female>[Ss]he|Her)|(?P<narrator>I|My))\b")
_MARKS = " \n\"“”‘’'—«»„「」『』–"


class Sentence(Evidence):
    scene: int
    spoken: bool
    turn: int | None = None
    owner: str | None = None  # the id of the confident speaker, or of the subject of narration
    named: tuple[str, ...] = ()

    @property
    def evidence(self) -> Evidence:
        return Evidence(chapter=self.chapter, start=self.start, end=self.end, text=self.text)

    @property
    def length(self) -> int:
        return count_words(self.text)

    @property
    def stands_alone(self) -> bool:
        """Whether it is a whole statement, short enough to quote."""
        return 8 <= self.length <= 55 and is_whole_sentence(self.text, ".!。！")


class AnnotatedBook:
    def __init__(self, book: Book, dialogue: Dialogue, scenes: Sequence[Scene]) -> None:
        self.book, self.dialogue, self.scenes = book, dialogue, scenes
        self.text = book.text
        self.cast = {character.character_id: character for character in dialogue.characters}
        self.ids = {character.name: character.character_id for character in dialogue.characters}
        self._by_chapter: dict[int, list[Sentence]] = {}
        self._called: dict[tuple[str, int], str] = {}
        self._uses: dict[tuple[str, str], list[int]] = defaultdict(list)  # the chapters, by id and alias
        for each in dialogue.mentions:
            self._uses[each.character_id, plain(self.text[each.start : each.end])].append(each.chapter)

    @cached_property
    def names(self) -> Names:
        return names_in(self.text, self.book.chapters, self.dialogue.characters, self.book.language)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [each for chapter in self.book.chapters for each in self._sentences_in(chapter.chapter)]

    def _sentences_in(self, chapter: int) -> list[Sentence]:
        if chapter not in self._by_chapter:
            self._by_chapter[chapter] = list(self._read(self.book.chapters[chapter - 1]))
        return self._by_chapter[chapter]

    @cached_property
    def turns(self) -> list[list[Sentence]]:
        """The sentences of each speech."""
        spoken = (sentence for sentence in self.sentences if sentence.spoken)
        return [list(turn) for _, turn in groupby(spoken, lambda each: (each.chapter, each.turn, each.owner))]

    def said_by(self, character: Character) -> list[Sentence]:
        return [each for each in self.sentences if each.spoken and each.owner == character.character_id]

    def told_of(self, character: Character) -> list[Sentence]:
        """The narration of what a character does, thinks and feels."""
        return [each for each in self.sentences if not each.spoken and each.owner == character.character_id]

    def sentences_of(self, scene: Scene) -> Sequence[Sentence]:
        return within(self._sentences_in(scene.chapter), scene.start, scene.end)

    def evidence(self, span: Span) -> Evidence:
        text = self.text[span.start : span.end]
        return Evidence(chapter=span.chapter, start=span.start, end=span.end, text=text)

    def scene_at(self, span: Span) -> Scene:
        """The one in which a span starts."""
        return self.scenes[max(0, bisect_right(self.scenes, span.start, key=lambda scene: scene.start) - 1)]

    def narrator_at(self, offset: int) -> str | None:
        """The id of the one who says "I" there."""
        scene = around(self.scenes, offset)
        return self.ids[scene.narrator] if scene and scene.narrator else None

    def mentions(self, sentence: Sentence) -> Sequence[Mention]:
        return within(self.dialogue.mentions, sentence.start, sentence.end)

    def name(self, character_id: str, chapter: int) -> str:
        """What the book has most often called a character up to a chapter."""
        if (character_id, chapter) not in self._called:
            known = (alias.text for alias in self.cast[character_id].aliases)
            aliases = [alias for alias in known if any(map(self.names.is_name, alias.split()))]
            counts = {alias: bisect_right(self._uses[character_id, alias], chapter) for alias in aliases}
            usual = max((alias for alias in aliases if counts[alias]), key=counts.__getitem__, default=None)
            formal = self.names.of(self.cast[character_id], chapter)
            self._called[character_id, chapter] = usual if usual and not formal[0].islower() else formal
        return self._called[character_id, chapter]

    def _read(self, chapter: Chapter) -> Iterator[Sentence]:
        latest: dict[str, str | None] = {}  # who each pronoun stands for
        lasting = dict(latest)
        for paragraph in PARAGRAPH.finditer(self.text, chapter.start, chapter.end):
            place = paragraph.start()
            # A pronoun reaches back into an earlier paragraph only for someone with a part to play.
            lasting |= {gender: key for gender, key in latest.items() if key and self.cast[key].lines >= 5}
            narrator = self.narrator_at(place)
            latest = {**lasting, "narrator": narrator}
            for line in within(self.dialogue.lines, *paragraph.span()):
                speaker = line.speaker_id if line.confidence >= CONFIDENT else None
                yield from self._narration(chapter, place, line.start, latest)
                yield from self._speech(line, speaker)
                if speaker and speaker != narrator:
                    latest[self.cast[speaker].gender] = speaker
                place = line.end
            yield from self._narration(chapter, place, paragraph.end(), latest)

    def _pieces(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Sentences, with the long ones cut at their semicolons."""
        for first, last in sentences(self.text, start, end):
            for stop in _SEMICOLON.finditer(self.text, first, last):
                shorter = min(stop.start() - first, last - stop.end())
                if last - first > LONG_SENTENCE and shorter > SHORT_CLAUSE:
                    yield first, stop.start()
                    first = stop.end()
            yield first, last

    def _speech(self, line: Line, speaker: str | None) -> Iterator[Sentence]:
        for start, end in self._pieces(line.start, line.end):
            yield self._sentence(line.chapter, start, end, turn=line.turn, owner=speaker)

    def _narration(
        self, chapter: Chapter, start: int, end: int, latest: dict[str, str | None]
    ) -> Iterator[Sentence]:
        piece = self.text[start:end]
        start, end = end - len(piece.lstrip(_MARKS)), start + len(piece.rstrip(_MARKS))
        for first, last in self._pieces(start, end) if start < end else []:
            mentions = within(self.dialogue.mentions, first, last)
            actor = next((mention for mention in mentions if acts(self.text, mention)), None)
            pronoun = _PRONOUN.search(self.text, first, actor.start if actor else last)
            if self.book.language != "en":  # with no grammar to go by, it is about the only one that it names
                actor, pronoun = mentions[0] if len({m.character_id for m in mentions}) == 1 else None, None
            if pronoun and pronoun.start() - first < 60:
                owner = latest.get(pronoun.lastgroup or "")
            elif owner := actor.character_id if actor else None:
                latest[self.cast[owner].gender] = owner
            yield self._sentence(chapter.chapter, first, last, owner=owner)

    def _sentence(
        self, chapter: int, start: int, end: int, owner: str | None, turn: int | None = None
    ) -> Sentence:
        scene = around(self.scenes, start)
        return Sentence(
            chapter=chapter,
            start=start,
            end=end,
            text=self.text[start:end],
            scene=scene.scene if scene else 0,
            spoken=turn is not None,
            turn=turn,
            owner=owner,
            named=tuple(mention.character_id for mention in within(self.dialogue.mentions, start, end)),
        )
