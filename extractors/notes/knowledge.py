"""What the `read` stage found, as the profile of one character needs it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from avatar.schemas.notes import Note, SceneNotes
from avatar.schemas.story import Fact, Scene


@dataclass(frozen=True)
class Knowledge:
    scenes: Sequence[Scene]  # amended by the notes
    rows: Sequence[SceneNotes]
    facts: Sequence[Fact]
    read_through: int

    def learned(self, name: str) -> dict[int, list[Note]]:
        """The notes that someone can know, by the chapter in which they come to."""
        found: dict[int, list[Note]] = defaultdict(list)
        for row in self.rows:
            scene = self.scenes[row.scene]
            told = (each.chapter for each in scene.told if each.listener == name)
            chapter = scene.chapter if name in scene.present else next(told, scene.chapter)
            found[chapter] += (note for note in row.notes if note.is_known(scene, name))
        return found

    def ties_to(self, name: str) -> list[Fact]:
        """What others are to someone, at any time."""
        return [fact for fact in self.facts if fact.kind == "relation" and fact.object == name]
