"""The passages and notes that a character can know and that bear on a message."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from avatar.schemas.dialogue import CONFIDENT, Character
from avatar.schemas.notes import Note
from avatar.schemas.story import Evidence, Scene
from avatar.store.embedding import Embedder, rerank
from avatar.store.search import Search
from avatar.story.introductions import introduction
from avatar.story.note_search import NoteSearch
from avatar.story.view import View
from avatar.text.prose import WORD, plain, sentences, stems, straight_quotes
from avatar.text.slurs import without_slurs

SNIPPET_WORDS = 25  # at least, in whole sentences
LONGEST_SNIPPET = 600  # characters; a longer sentence is cut
CANDIDATES = 26  # snippets that the cross-encoder reads
LAST_WORD_REACH = 100  # snippets, by first-stage rank
MOST_SEEDS = 8
NOTES_SHARE = 0.45  # of the words, at most
COSINE_WEIGHT = 20.0
FIRST_STAGE_WEIGHT = 0.12
HEARSAY = 1.0  # log-odds against a scene that the character was only told of
LEAST_RELEVANCE = -8.0  # the cross-encoder gives about -11 to what has no bearing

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


class Retriever:
    """Searches snippets, since a few sentences from many places hold more answers than one long run."""

    def __init__(self, view: View, search: Search, name: str | None) -> None:
        """`name` is the character's in the tables. None stands for the reader, who knows every scene."""
        self.view, self.search, self.name = view, search, name
        self.text = view.story.text
        self.shown_names = view.names_known_to(name) if name else view.shown_names
        self.scenes = [scene for scene in view.scenes if not name or scene.known_to(name) != "unaware"]
        self.snippets = [snippet for scene in self.scenes for snippet in self._snippets(scene)]
        self.starts = [snippet.start for snippet in self.snippets]
        middles = [(snippet.start + snippet.end) // 2 for snippet in self.snippets]
        self.windows = np.searchsorted([window.start for window in search.windows], middles, "right") - 1
        self.prior = np.array([-HEARSAY * (not self._saw(each.scene)) for each in self.snippets])
        self.notes = NoteSearch(view, name, Embedder())

    def _saw(self, scene: Scene) -> bool:
        return self.name is None or self.name in scene.present

    def relevance(self, query: str) -> float:
        """How much the character has to say of something: the log-odds of their best snippet."""
        if not self.snippets:
            return LEAST_RELEVANCE
        scores = self.search.evidence(query, self.view.position, COSINE_WEIGHT)[self.windows] + self.prior
        best = [self.snippets[each] for each in np.argsort(-scores)[:MOST_SEEDS]]
        relevance = rerank(query, [plain(self.text[each.start : each.end]) for each in best])
        return max(float((relevance + [each.is_own for each in best]).max()), LEAST_RELEVANCE)

    def find(
        self, query: str, words: int, people: Sequence[Character] = (), *, foreign: bool = False
    ) -> list[Retrieved]:
        """The best first, in about `words` words. Where the book introduces `people` is always considered."""
        notes = [
            Retrieved(
                note.evidence,
                scene,
                without_slurs(note.text),
                not self.name or note.known_to(self.name, self.view.position) != "told",
                note,
            )
            for scene, note in self.notes.find(query, int(NOTES_SHARE * words), foreign=foreign)
        ]
        words -= sum(len(each.shown.split()) for each in notes)
        passages = self._find_passages(query, words, people, foreign=foreign)
        return [*passages[:1], *notes, *passages[1:]]

    def _find_passages(
        self, query: str, words: int, people: Sequence[Character], *, foreign: bool
    ) -> list[Retrieved]:
        if not self.snippets:
            return []
        evidence = self.search.evidence(query, self.view.position, COSINE_WEIGHT, foreign=foreign)
        scores = evidence[self.windows] + self.prior
        ranked: list[int] = np.argsort(-scores, kind="stable").tolist()
        if foreign:  # the cross-encoder reads only English
            return self._passages(ranked[:MOST_SEEDS], words)
        offsets = (introduction(self.view, person, self.scenes) for person in people)
        introductions = [
            max(0, bisect_right(self.starts, offset) - 1) for offset in offsets if offset is not None
        ]
        scores[introductions] = scores.max()
        candidates = list(dict.fromkeys([*ranked[:CANDIDATES], *introductions]))
        snippets = [self.snippets[each] for each in candidates]
        relevance = rerank(query, [plain(self.text[each.start : each.end]) for each in snippets])
        final = relevance + FIRST_STAGE_WEIGHT * scores[candidates]
        seeds = [candidates[each] for each in np.argsort(-final) if relevance[each] >= LEAST_RELEVANCE]
        if seeds:
            seeds[1:1] = self._last_word(query, seeds[0], ranked)
        return self._passages(seeds[:MOST_SEEDS], words)

    def _last_word(self, query: str, best: int, ranked: list[int]) -> list[int]:
        """What the character says of the matter afterwards, since a first account often proves false."""
        first = self.snippets[best]
        terms = set(stems(query)) & set(stems(self.text[first.start : first.end]))
        terms -= set(stems(self.name or ""))
        later = (
            number
            for number in ranked[:LAST_WORD_REACH]
            if (each := self.snippets[number]).is_own
            and number > best + 1
            and each.scene.chapter == first.scene.chapter
            and terms & set(stems(self.text[each.start : each.end]))
        )
        return sorted(later)[-1:]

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
        runs: list[list[int]] = []
        for number in sorted(taken):
            if runs and runs[-1][-1] == number - 1 and self._follows_on(number):
                runs[-1].append(number)
            else:
                runs.append([number])
        return [self._retrieved(run) for run in sorted(runs, key=lambda run: min(map([*taken].index, run)))]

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
            if (words := len(self.text[start:end].split())) >= SNIPPET_WORDS or last == len(spans):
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
        for line in self.view.story.lines_in(source.start, source.end):
            start = max(line.start - 1, place)
            narrated += self.text[place:start]
            pieces.append(self.text[place:start])
            if line.speaker != speaker and line.speaker and line.confidence >= CONFIDENT:
                pieces.append(f"{self._called(line.speaker)}: ")
            place, speaker = min(line.end + 1, source.end), line.speaker
            pieces.append(self.text[start:place])
        shown = straight_quotes(without_slurs(plain("".join(pieces) + self.text[place : source.end])))
        if narrator and narrator != self.name and _SAYS_I.search(narrated + self.text[place : source.end]):
            return f"(as {self._called(narrator)} tells it) {shown}"
        return shown

    def _called(self, name: str) -> str:
        return "You" if name == self.name else self.shown_names.get(name, "Someone")
