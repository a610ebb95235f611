"""Who each person is, as far as the reader knows."""

from collections import Counter
from dataclasses import dataclass

from avatar.schemas.dialogue import Character
from avatar.schemas.notes import Note
from avatar.schemas.story import Fact
from avatar.story.view import View

MOST_ON_A_TOPIC = 2


@dataclass(frozen=True)
class Entry:
    person: Character  # as the view has them
    facts: list[Note]
    ties: list[Fact]  # what they are to others, with the names that the reader knows
    chapters: list[int]  # in which they are on the scene


def whos_who(view: View, person: Character) -> Entry:
    """`person` is one of the view's cast."""
    name, names = view.story.character(person.character_id).name, view.shown_names
    facts, counts = [], Counter[str]()
    for note in (note for row in view.notes for note in row.notes):
        if note.is_about(name) and note.topic and counts[note.topic] < MOST_ON_A_TOPIC:
            counts[note.topic] += 1
            facts.append(note)
    ties = [
        fact.model_copy(update={"subject": person.name, "object": names[fact.object]})
        for fact in view.facts
        if fact.kind == "relation" and fact.subject == name and fact.object in names
    ]
    return Entry(
        person, facts, ties, sorted({scene.chapter for scene in view.scenes if name in scene.present})
    )
