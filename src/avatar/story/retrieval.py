"""The passages and notes that a character can know and that bear on a message."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.dialogue import CONFIDENT, Character
from avatar.schemas.notes import Note
from avatar.schemas.story import Evidence, Scene
from avatar.store.search import Search
from avatar.story.introductions import introduction
from avatar.story.note_search import NoteSearch, without_names
from avatar.story.view import View
from avatar.text.prose import WORD, count_words, plain, sentences, straight_quotes
from avatar.text.slurs import without_slurs
from avatar.text.terms import terms

SNIPPET_WORDS = 25  # at least, in whole sentences
LONGEST_SNIPPET = 600  # characters; a longer sentence is cut
CANDIDATES = 26  # snippets that the cross-encoder reads
NOTE_CANDIDATES = 16
MOST_SEEDS = 8
NOTES_SHARE = 0.45  # of the words, at most
MOST_NOTES = 5
NOTE_SCORE_WEIGHT = 10.0  # of a note's first-stage score, beside the cross-encoder's
COSINE_WEIGHT = 20.0
FIRST_STAGE_WEIGHT = 0.12
HEARSAY = 1.0  # log-odds against a scene that the character was only told of
LEAST_RELEVANCE = -8.0  # the cross-encoder gives about -11 to what has no bearing
LEAST_BEARING = -5.5  # the same, of the best note when names are left out
RARE_IN_NOTES = 3  # a word in no more notes than this singles them out

_SAYS_I = re.compile(r"\b(?:I|[Mm]y|me|[Ww]e)\b")
_PIECE = re.compile(rf"\S.{{0,{LONGEST_SNIPPET}}}(?!\S)|\S{{1,{LONGEST_SNIPPET}}}", re.DOTALL)


@dataclass(frozen=True)
class Snippet:
    start: int
    end: int
    scene: Scene
    words: int
    is_own: bool  # mostly the character's speech


@dataclass(frozen=True)
class Retrieved:
    source: Evidence
    scene: Scene
    shown: str  # as the model reads it
    first_hand: bool
    note: Note | None = None


def within(found: Iterable[Retrieved], words: int) -> list[Retrieved]:
    """As many of the first as fit."""
    kept = []
    for each in found:
        if (words := words - count_words(each.shown)) < 0:
            break
        kept.append(each)
    return kept


class Retriever:
    """Searches snippets, since a few sentences from many places hold more answers than one long run."""

    def __init__(self, view: View, search: Search, name: str | None, chapters: Collection[int] = ()) -> None:
        """`name` is the character's in the tables. None stands for the reader, who knows every scene."""
        self.view, self.search, self.name = view, search, name
        self.text = view.story.text
        self.slowness = 1 if view.story.language == "en" else 2  # of the model that reads the candidates
        self.shown_names = view.names_known_to(name) if name else view.shown_names
        scenes = [
            each for each in (*view.scenes, *view.begun_scenes) if not chapters or each.chapter in chapters
        ]
        self.scenes = [scene for scene in scenes if not name or scene.known_to(name) != "unaware"]
        known = [pair for pair in view.notes_known_to(name) if not chapters or pair[0].chapter in chapters]
        self.scene_of = {id(note): scene for scene, note in known}
        self.notes = NoteSearch(view, [note for _, note in known])

    @cached_property
    def is_noted(self) -> bool:
        """Whether a capable model's notes cover the story so far. A small model's miss too much."""
        return self.view.is_noted and any(not each.key for each in self.notes.notes)

    @cached_property
    def snippets(self) -> list[Snippet]:
        return [snippet for scene in self.scenes for snippet in self._snippets(scene)]

    def _scores(self, query: str) -> NDArray[np.float64]:
        """Roughly the log-odds that each snippet holds the answer."""
        middles = [(snippet.start + snippet.end) // 2 for snippet in self.snippets]
        windows = np.searchsorted([window.start for window in self.search.windows], middles, "right") - 1
        prior = np.array([-HEARSAY * (not self._saw(each.scene)) for each in self.snippets])
        last = self.snippets[-1].scene.chapter if self.view.begun else self.view.position
        return np.asarray(self.search.evidence(query, last, COSINE_WEIGHT)[windows] + prior)

    def _saw(self, scene: Scene) -> bool:
        return self.name is None or self.name in scene.present

    def relevance(self, query: str) -> float:
        """How much the character has to say of something: the log-odds of their best snippet."""
        if not self.snippets:
            return LEAST_RELEVANCE
        best = [self.snippets[each] for each in np.argsort(-self._scores(query))[:MOST_SEEDS]]
        relevance = self.search.relevance(query, [plain(self.text[each.start : each.end]) for each in best])
        return max(float((relevance + [each.is_own for each in best]).max()), LEAST_RELEVANCE)

    def find(self, query: str, words: int, people: Sequence[Character] = ()) -> list[Retrieved]:
        """Notes and passages, the best first, in about `words` words."""
        notes = within(self.find_notes(query)[:MOST_NOTES], int(NOTES_SHARE * words))
        words -= sum(count_words(each.shown) for each in notes)
        passages = self._passages(self._seeds(query, people, notes), words)
        return [*passages[:1], *notes, *passages[1:]]

    def find_notes(self, query: str) -> list[Retrieved]:
        """Those that bear on the query, the best first."""
        scores = self.notes.scores(query)
        candidates = np.argsort(-scores, kind="stable")[: NOTE_CANDIDATES // self.slowness]
        notes = [self.notes.notes[number] for number in candidates]
        relevance = self.search.relevance(query, [f"{note.key or ''} {note.text}".strip() for note in notes])
        order = np.argsort(-relevance - NOTE_SCORE_WEIGHT * scores[candidates], kind="stable")
        return [self._noted(notes[each]) for each in order if relevance[each] >= LEAST_RELEVANCE]

    def few_notes(self, query: str, words: int) -> list[Retrieved]:
        """None, unless one shares more than a name with the query: a small model makes an answer of any."""
        found = within(self.find_notes(query), words)
        matter, *notes = (without_names(self.view.story, each) for each in (query, *(n.shown for n in found)))
        asked, told, mask = (
            {*terms(each, self.view.story.language)} for each in (matter, " ".join(notes), "someone")
        )
        shared = asked & told - mask
        shares_a_rare_word = any(
            sum(term in each for each in self.notes.terms) <= RARE_IN_NOTES for term in shared
        )
        return (
            found
            if shares_a_rare_word or (self.search.relevance(matter, notes) >= LEAST_BEARING).any()
            else []
        )

    def notes_after(self, offset: int) -> list[Retrieved]:
        later = (note for note in self.notes.notes if note.evidence.start >= offset)
        return [self._noted(note) for note in sorted(later, key=lambda note: note.evidence.start)]

    def passages_after(self, offset: int, words: int) -> list[Retrieved]:
        first = bisect_left(self.snippets, offset, key=lambda each: each.start)
        lengths = np.cumsum([each.words for each in self.snippets[first:]])
        return self._runs(range(first, first + int(np.searchsorted(lengths, words, "right"))))

    def latest(self, words: int) -> list[Retrieved]:
        """The last passages before a mark inside a chapter, on which there are no notes yet."""
        begun = [n for n, each in enumerate(self.snippets) if each.scene.chapter > self.view.position][::-1]
        lengths = np.cumsum([self.snippets[each].words for each in begun])
        return self._runs(begun[: int(np.searchsorted(lengths, words, "right"))])

    def _noted(self, note: Note) -> Retrieved:
        first_hand = not self.name or note.known_to(self.name, self.view.position) != "told"
        return Retrieved(note.evidence, self.scene_of[id(note)], without_slurs(note.text), first_hand, note)

    def _seeds(self, query: str, people: Sequence[Character], notes: Sequence[Retrieved]) -> list[int]:
        """The best snippets. Any that the notes quote, or that introduce `people`, are considered."""
        if not self.snippets:
            return []
        scores = self._scores(query)
        offsets = [introduction(self.view, person, self.scenes) for person in people]
        offsets += [each.source.start for each in notes[:2]]
        pointed = [
            max(0, bisect_right(self.snippets, offset, key=lambda each: each.start) - 1)
            for offset in offsets
            if offset is not None
        ]
        candidates = list(
            dict.fromkeys(
                [*np.argsort(-scores, kind="stable")[: CANDIDATES // self.slowness].tolist(), *pointed]
            )
        )
        scores[pointed] = scores.max()
        snippets = [self.snippets[each] for each in candidates]
        relevance = self.search.relevance(
            query, [plain(self.text[each.start : each.end]) for each in snippets]
        )
        order = np.argsort(-relevance - FIRST_STAGE_WEIGHT * scores[candidates])
        return [candidates[each] for each in order if relevance[each] >= LEAST_RELEVANCE][:MOST_SEEDS]

    def _passages(self, seeds: list[int], words: int) -> list[Retrieved]:
        """The seeds as far as they fit. Room that is left goes to the text around them, within its scene."""
        # What follows the best match is often its answer.
        steps = [(seed, step) for seed in seeds[:1] for step in (0, 1)]
        steps += [(seed, sign * reach) for reach in range(words // 100) for sign in (1, -1) for seed in seeds]
        taken: dict[int, None] = {}
        for seed, step in steps:
            number = seed + step
            is_beside = not step or number - (1 if step > 0 else -1) in taken
            if (
                number not in taken
                and is_beside
                and self._share_a_scene(seed, number)
                and self.snippets[number].words <= words
            ):
                taken[number] = None
                words -= self.snippets[number].words
        return self._runs([*taken])

    def _runs(self, taken: Sequence[int]) -> list[Retrieved]:
        """Adjoining snippets are joined. The runs keep the order of `taken`."""
        runs: list[list[int]] = []
        for number in sorted(taken):
            if runs and runs[-1][-1] == number - 1 and self._follows_on(number):
                runs[-1].append(number)
            else:
                runs.append([number])
        return [self._retrieved(run) for run in sorted(runs, key=lambda run: min(map(taken.index, run)))]

    def _share_a_scene(self, one: int, other: int) -> bool:
        return 0 <= other < len(self.snippets) and self.snippets[one].scene is self.snippets[other].scene

    def _follows_on(self, number: int) -> bool:
        """Whether a snippet adjoins the one before it, with nothing private left out between them."""
        before, snippet = self.snippets[number - 1 : number + 1]
        return before.scene is snippet.scene and not WORD.search(self.text, before.end, snippet.start)

    def _retrieved(self, run: list[int]) -> Retrieved:
        start, end, scene = (
            self.snippets[run[0]].start,
            self.snippets[run[-1]].end,
            self.snippets[run[0]].scene,
        )
        source = Evidence(chapter=scene.chapter, start=start, end=end, text=self.text[start:end])
        return Retrieved(source, scene, self._show(source, scene.narrator), self._saw(scene))

    def _snippets(self, scene: Scene) -> Iterator[Snippet]:
        for stretch in scene.open_to(self.name):
            spans = [
                (start + piece.start(), start + piece.end())
                for start, end in sentences(self.text, *stretch)
                for piece in _PIECE.finditer(self.text[start:end])
            ]
            yield from self._joined(spans, scene)

    def _joined(self, spans: list[tuple[int, int]], scene: Scene) -> Iterator[Snippet]:
        first = 0
        for last, (_, end) in enumerate(spans, 1):
            start = spans[first][0]
            if (words := count_words(self.text[start:end])) >= SNIPPET_WORDS or last == len(spans):
                lines = (
                    each
                    for each in self.view.story.lines_in(start, end)
                    if self.name and each.speaker == self.name
                )
                spoken = sum(min(each.end, end) - max(each.start, start) for each in lines)
                yield Snippet(start, end, scene, words, 2 * spoken > end - start)
                first = last

    def _show(self, source: Evidence, narrator: str | None) -> str:
        """The passage, with who speaks and who tells it where the text alone would mislead."""
        pieces, place, speaker, narrated = [], source.start, None, ""
        is_begun = source.chapter > self.view.position  # its speakers were found with its end in sight
        for line in self.view.story.lines_in(source.start, source.end):
            start = max(line.start - 1, place)
            narrated += self.text[place:start]
            pieces.append(self.text[place:start])
            if line.speaker != speaker and line.speaker and line.confidence >= CONFIDENT and not is_begun:
                pieces.append(f"{self._called(line.speaker)}: ")
            place, speaker = min(line.end + 1, source.end), line.speaker
            pieces.append(self.text[start:place])
        shown = straight_quotes(without_slurs(plain("".join(pieces) + self.text[place : source.end])))
        may_say_i = self.view.story.language != "en" or _SAYS_I.search(
            narrated + self.text[place : source.end]
        )
        if narrator and narrator != self.name and may_say_i:
            return f"(as {self._called(narrator)} tells it) {shown}"
        return shown

    def _called(self, name: str) -> str:
        return "You" if name == self.name else self.shown_names.get(name, "Someone")
