"""The scenes that a character remembers on hearing a message."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Literal

import numpy as np

from avatar.runtime.guard import SLUR
from avatar.runtime.introductions import introduction
from avatar.runtime.view import View
from avatar.schemas.dialogue import CONFIDENT, Character
from avatar.schemas.story import Evidence, Scene
from avatar.store.search import Search
from avatar.text.prose import plain, sentences, stems

Knowing = Literal["saw", "told", "unaware"]

SCENES = 3
FIRST_SHARE = 2  # the best scene gets so many times the words of the others
EMBEDDED = 4  # sentences a scene
HEARSAY = 0.5  # the weight of a scene that the character was only told of
NEWS = 6.0  # the weight of a scene of which the person asked about was told
REACH = 900  # characters either side of the best window in which sentences are weighed
SPECIFIC = 3  # words
ELSEWHERE = 3.0  # log-odds by which a scene that the character does not know must outmatch the rest

_OF_REMEMBERING = set(stems("remember recall recollect happened time"))


@dataclass(frozen=True)
class Recollection:
    source: Evidence
    scene: Scene
    shown: str  # as the model reads it
    first_hand: bool


def knows(scene: Scene, name: str) -> Knowing:
    if name in scene.present:
        return "saw"
    return "told" if any(telling.listener == name for telling in scene.told) else "unaware"


class Recall:
    def __init__(self, view: View, search: Search, me: Character) -> None:
        self.view, self.search, self.me = view, search, me
        self.text = view.story.text
        self.starts = [scene.start for scene in view.scenes]
        self.scenes = [self._scene_at((window.start + window.end) // 2) for window in search.windows]
        self.favour = np.array([self._weight(scene) for scene in self.scenes])

    def _scene_at(self, offset: int) -> Scene | None:
        index = bisect_right(self.starts, offset) - 1
        return self.view.scenes[index] if index >= 0 and offset < self.view.scenes[index].end + 2 else None

    def _weight(self, scene: Scene | None) -> float:
        return {"saw": 1.0, "told": HEARSAY, "unaware": 0.0}[knows(scene, self.me.name)] if scene else 0.0

    def _newsworthy(self, listener: Character) -> list[float]:
        return [NEWS if scene and knows(scene, listener.name) == "told" else 1.0 for scene in self.scenes]

    def find(
        self, query: str, words: int, about: Character | None = None, told_to: Character | None = None
    ) -> list[Recollection]:
        """Scenes that the character saw or heard of, cut to fit; `words` is the room for a lesser one.

        If the query asks who somebody is, the scene that introduces them comes first. If it asks
        what somebody knows, what they were told is favoured, since that was news worth telling.
        """
        first = introduction(self.view, about, [*filter(self._weight, self.view.scenes)]) if about else None
        favour = self.favour * self._newsworthy(told_to) if told_to else self.favour
        hits = self.search.find(query, self.view.position, 2 * SCENES, favour, quick=True)
        found: list[Recollection] = []
        for centre in ([] if first is None else [first]) + [hit.centre for hit in hits]:
            scene = self._scene_at(centre)
            if not scene or len(found) == SCENES:
                continue
            room = words if found else FIRST_SHARE * words
            start, end = self._trim(scene, centre, None if centre == first else query, room)
            if not any(each.source.start < end and start < each.source.end for each in found):
                source = Evidence(chapter=scene.chapter, start=start, end=end, text=self.text[start:end])
                shown = self._show(source, scene.narrator)
                found.append(Recollection(source, scene, shown, self.me.name in scene.present))
        return found

    def lacks(self, query: str, found: list[Recollection]) -> bool:
        """Whether a specific query is about a scene that the character does not know, or about none."""
        words = set(stems(query)) - _OF_REMEMBERING
        return len(words) >= SPECIFIC and (self._is_elsewhere(query) or self._holds_little(words, found))

    def _is_elsewhere(self, query: str) -> bool:
        scores, known = self.search.keywords.scores(query), self.favour > 0
        return bool(scores[~known].max(initial=0) > scores[known].max(initial=0) + ELSEWHERE)

    def _holds_little(self, words: set[str], found: list[Recollection]) -> bool:
        weights = {word: self.search.keywords.rarity(word) or np.log(len(self.favour)) for word in words}
        scenes = (set(stems(self.text[each.scene.start : each.scene.end])) for each in found)
        best = max((sum(weights[word] for word in weights.keys() & scene) for scene in scenes), default=0)
        # Of few words, one may just be the user's synonym.
        return bool(best < sum(weights.values()) * (0.4 if len(words) > SPECIFIC else 1 / 3))

    def _trim(self, scene: Scene, centre: int, query: str | None, words: int) -> tuple[int, int]:
        """The whole scene if it fits; else the best sentence, grown toward its better neighbours.

        With no query, the best is the one at `centre`.
        """
        spans = sentences(self.text, scene.start, scene.end)
        lengths = [len(self.text[start:end].split()) for start, end in spans]
        if sum(lengths) <= words or not spans:
            return scene.start, scene.end
        reach = REACH if query else 1
        near = [index for index, (start, end) in enumerate(spans) if start - reach < centre < end + reach]
        near = near or [0]
        relevance = (
            self._relevance([spans[index] for index in near], query, centre) if query else [1.0] * len(near)
        )
        scores = dict(zip(near, relevance, strict=True))
        first = last = max(scores, key=lambda index: scores[index] * min(lengths[index], 8))
        while True:
            room = words - sum(lengths[first : last + 1])
            fitting = [
                index for index in (last + 1, first - 1) if 0 <= index < len(spans) and lengths[index] <= room
            ]
            if not fitting:
                break
            # What follows a sentence is more often its answer than what comes before.
            chosen = max(fitting, key=lambda index: scores.get(index, 0) + 0.4 * (index > last))
            first, last = min(first, chosen), max(last, chosen)
        start, end = spans[first][0], spans[last][1]
        longest = 8 * max(words, 70)
        return start, end if end - start <= longest else max(
            self.text.rfind(" ", start, start + longest), start + 1
        )

    def _relevance(self, spans: list[tuple[int, int]], query: str, centre: int) -> list[float]:
        """By the query's rarer words; the likeliest few are then weighed by meaning too."""
        texts = [plain(self.text[start:end]) for start, end in spans]
        rarity = {word: self.search.keywords.rarity(word) for word in stems(query)}
        shared = np.array([sum(rarity.get(word, 0) for word in set(stems(text))) for text in texts])
        scores = 1 + 1.5 * shared / (sum(rarity.values()) + 1)
        distance = np.abs(np.mean(spans, axis=1) - centre) / REACH
        likeliest = np.argsort(distance - scores, kind="stable")[:EMBEDDED]
        vectors = self.search.embedder_for(query)([query, *(texts[index] for index in likeliest)])
        scores[likeliest] += vectors[1:] @ vectors[0]
        return [float(score) for score in scores]

    def _show(self, source: Evidence, narrator: str | None) -> str:
        """The passage, with who speaks and who tells it where the text alone would mislead."""
        pieces, place, speaker, narrated = [], source.start, None, 0
        for line in self.view.story.lines_in(source.start, source.end):
            start = max(line.start - 1, place)
            narrated += start - place
            pieces.append(self.text[place:start])
            if line.speaker != speaker and line.speaker and line.confidence >= CONFIDENT:
                pieces.append(f"[{self._called(line.speaker)}] ")
            place, speaker = min(line.end + 1, source.end), line.speaker
            pieces.append(self.text[start:place])
        shown = plain("".join(pieces) + self.text[place : source.end])
        shown = SLUR.sub(lambda slur: "people" if slur[0].endswith(("s", "men")) else "person", shown)
        if narrator and narrator != self.me.name and narrated + source.end - place > 30:
            return f"(as {self._called(narrator)} tells it) {shown}"
        return shown

    def _called(self, name: str) -> str:
        return "you" if name == self.me.name else self.view.shown_names.get(name, "someone")
