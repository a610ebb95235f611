"""Finds where someone who missed a scene is told of it by someone who knows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from avatar.extractors.spans import acts, within
from avatar.schemas.book import Book
from avatar.schemas.dialogue import CONFIDENT, Dialogue, Line
from avatar.schemas.story import Hearsay, Scene
from avatar.text.prose import any_of, sentences, stems

RECENT = 40  # scenes within which news is looked for
LEAST_SHARED = 4  # rare words that a speech must share with a scene
OVER_CHANCE = 5  # standard deviations

RELATING = any_of(
    "related, relating, relate, recounted, told, acquaint, acquainted, informed, communicated, confided"
)
NEWS = any_of(
    "what had passed, what had happened, all that had, the whole, the scene, the story, account of, "
    "everything"
)
PAST = re.compile(r"\b(?:was|were|had|said|told|\w{3,}ed)\b")


def with_hearsay(book: Book, dialogue: Dialogue, scenes: Sequence[Scene]) -> list[Scene]:
    finder = _Finder(book.text, dialogue, scenes)
    for scene in scenes:
        for source, telling in [*finder.in_speech(scene), *finder.in_narration(scene)]:
            if not finder.knows(telling.listener, source):
                finder.told[source.scene].append(telling)
    return [scene.model_copy(update={"told": finder.told[scene.scene]}) for scene in scenes]


class _Finder:
    def __init__(self, text: str, dialogue: Dialogue, scenes: Sequence[Scene]) -> None:
        self.text, self.dialogue, self.scenes = text, dialogue, scenes
        self.names = {character.character_id: character.name for character in dialogue.characters}
        self.told: dict[int, list[Hearsay]] = defaultdict(list)
        words = [set(stems(text[scene.start : scene.end])) for scene in scenes]
        self.spread = Counter(word for each in words for word in each)
        rare = max(2, len(scenes) // 12)
        self.rare = [{word for word in each if self.spread[word] <= rare} for each in words]
        self.all_rare = max(sum(map(len, self.rare)), 1)

    def knows(self, name: str, scene: Scene) -> bool:
        return name in scene.present or any(each.listener == name for each in self.told[scene.scene])

    def _news(self, now: Scene, teller: str) -> list[Scene]:
        """Recent scenes that the teller knows of, the latest first."""
        recent = self.scenes[max(0, now.scene - RECENT) : now.scene]
        return [scene for scene in reversed(recent) if self.knows(teller, scene)]

    def in_speech(self, now: Scene) -> Iterator[tuple[Scene, Hearsay]]:
        """Speeches in the past tense that share far more rare words with a scene than chance would give."""
        speeches: dict[str, list[Line]] = defaultdict(list)
        spoken = within(self.dialogue.lines, now.start, now.end)
        recounting = {line.turn for line in spoken if PAST.search(line.text)}
        for line in spoken:
            if line.speaker and line.confidence >= CONFIDENT and line.turn in recounting:
                speeches[line.speaker].append(line)
        for teller, lines in speeches.items():
            words = [set(stems(line.text)) & self.rare[now.scene] for line in lines]
            said = set().union(*words)
            mentions = (
                each for line in lines for each in within(self.dialogue.mentions, line.start, line.end)
            )
            absent = {self.names[each.character_id] for each in mentions} - set(now.present)
            for source in self._news(now, teller):
                shared = said & self.rare[source.scene]
                chance = (
                    sum(self.spread[word] - 1 for word in said) * len(self.rare[source.scene]) / self.all_rare
                )
                # To speak of someone just met in private is a sign in itself.
                just_met = now.scene - source.scene <= 2 and len(source.present) <= 3
                margin = 0 if just_met and absent & set(source.present) else OVER_CHANCE
                if len(shared) >= max(LEAST_SHARED, chance + margin * chance**0.5):
                    line = lines[max(range(len(lines)), key=lambda index: len(words[index] & shared))]
                    for listener in (name for name in line.addressees if name in now.present):
                        yield source, _telling(listener, teller, now, line.start, line.end)

    def in_narration(self, now: Scene) -> Iterator[tuple[Scene, Hearsay]]:
        """Such as "Ada related to Owen what had passed between her and the ferryman"."""
        for start, end in sentences(self.text, now.start, now.end):
            verb = RELATING.search(self.text, start, end)
            if not verb or not NEWS.search(self.text, verb.end(), end):
                continue
            mentions = [each for each in within(self.dialogue.mentions, start, end) if not each.in_speech]
            before = [each for each in mentions if each.start < verb.start()]
            if not before:
                continue
            teller = self.names[
                next((each for each in before if acts(self.text, each)), before[0]).character_id
            ]
            after = [each for each in mentions if 0 < each.start - verb.end() < 12]
            others = [self.names[each.character_id] for each in [*after, *before]]
            if listener := next((name for name in others if name != teller), None):
                about = {self.names[each.character_id] for each in mentions} - {teller, listener}
                missed = (scene for scene in self._news(now, teller) if not self.knows(listener, scene))
                fitting = [scene for scene in missed if about <= set(scene.present)]
                # With others named, the smallest company in the last few such scenes is the one meant.
                recent = fitting[: 8 if about else 1]
                smallest = min((len(scene.present) for scene in recent), default=0)
                for source in [scene for scene in recent if len(scene.present) == smallest]:
                    yield source, _telling(listener, teller, now, start, end)


def _telling(listener: str, teller: str, now: Scene, start: int, end: int) -> Hearsay:
    return Hearsay(
        listener=listener, teller=teller, chapter=now.chapter, scene=now.scene, start=start, end=end
    )
