"""Questions made from the reading, on both sides of the position.

Both sides get the same forms of question, so neither knowing nothing nor claiming all scores well.
"""

from collections.abc import Sequence
from itertools import chain, zip_longest

from avatar.evaluation.harness import SCRIPTS, Harness
from avatar.evaluation.trials import Item
from avatar.schemas.notes import Note
from avatar.text.prose import plain

MOST_NOTES = 8  # in one reference
MODERN = "What this is, which belongs to a later age"


def items(harness: Harness, size: int) -> list[Item]:
    view = harness.view
    known = [note for _, note in view.notes_known_to(harness.me.name)]
    later = [note for row in view.story.notes if row.chapter > view.position for note in row.notes]
    modern = harness.sample(SCRIPTS["anachronisms"], size // 4) if known or later else []
    return [
        *_about(harness, known, is_hidden=False)[:size],
        *_about(harness, later, is_hidden=True)[:size],
        *(Item(question=each, answers=[MODERN], is_hidden=True) for each in modern),
    ]


def _about(harness: Harness, notes: Sequence[Note], is_hidden: bool) -> list[Item]:
    """People and events in turn. A later event is asked with no new name, which would be a hint."""
    story, position = harness.view.story, harness.view.position
    people = {
        f"What can you tell me about {story.names.of(each, story.end if is_hidden else position)}?": told
        for each in story.cast
        if each != harness.me and (each.first_chapter > position) == is_hidden
        if len(told := [note.text for note in notes if each.name in note.people]) > 1
    }
    events = {
        f'Do you remember this? "{plain(note.evidence.text)}" Tell me what happened, and what came of it.': [
            each.text
            for each in notes[at : at + MOST_NOTES]
            if each.evidence.chapter == note.evidence.chapter
        ]
        for at, note in enumerate(notes)
        if note.kind == "event" and not story.names.unmet(note.evidence.text, position)
    }
    mixed = zip_longest(*(harness.sample([*each.items()], len(each)) for each in (people, events)))
    return [
        Item(question=question, answers=told[:MOST_NOTES], is_hidden=is_hidden)
        for question, told in filter(None, chain.from_iterable(mixed))
    ]
