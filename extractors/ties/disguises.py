"""Finds two names of one person: a note gives both, or gives one and a description that fits the other."""

from collections.abc import Iterator, Sequence

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.notes.entailment import Infer, support
from avatar.extractors.notes.people import People, ids_in
from avatar.extractors.notes.pseudonyms import Pseudonyms
from avatar.extractors.ties.kinds import Vote
from avatar.extractors.ties.statements import stated_aliases
from avatar.extractors.ties.voter import STATED
from avatar.schemas.notes import LEAST_SUPPORT, Note, SceneNotes
from avatar.text.descriptions import EPITHETS, GENERAL_NOUNS, VAGUE_NOUNS
from avatar.text.names import is_somebody
from avatar.text.prose import stems, words

BEFORE, AFTER = 12, 3  # notes searched around the one that tells of it
FIT_ANYONE = GENERAL_NOUNS | VAGUE_NOUNS | EPITHETS


def votes_on_disguises(people: People, rows: Sequence[SceneNotes], infer: Infer) -> Iterator[Vote]:
    annotated, notes = people.annotated, [note for row in rows for note in row.notes]
    for at, note in enumerate(notes):
        chapter = note.evidence.chapter
        near = notes[max(0, at - BEFORE) : at] + notes[at + 1 : at + AFTER + 1]
        near = [each for each in near if each.evidence.chapter == chapter]
        for pair in stated_aliases(people.marked_note(note)):
            alias, person = (_who(people, each, near, chapter, infer) for each in pair)
            if alias and person and _could_be_one(annotated, alias, person, note):
                yield Vote(alias, "alias", person, STATED, chapter, note.evidence)


def _who(people: People, called: str, near: Sequence[Note], chapter: int, infer: Infer) -> str | None:
    """The id of `<id>`, or of the one person whom the notes show to be, say, "the stepfather"."""
    if called.startswith("<"):
        return ids_in(called)[0]
    annotated, pseudonyms, found = people.annotated, Pseudonyms(people, chapter), set[str]()
    telling = {*stems(" ".join(word for word in words(called) if word not in FIT_ANYONE))}
    for note in (each for each in near if telling & {*stems(each.text)}):
        for key in (annotated.ids[name] for name in note.people):
            name, shown = pseudonyms.of(key), pseudonyms.hidden([note])
            if (
                is_somebody(annotated.cast[key])
                and support(infer, shown, f"{name} is {called}.") >= LEAST_SUPPORT
            ):
                found.add(key)
    return found.pop() if len(found) == 1 else None


def _could_be_one(annotated: AnnotatedBook, one: str, other: str, note: Note) -> bool:
    """Two who have talked with each other are two people."""
    turns = (turn[0] for turn in annotated.turns if turn[0].start < note.evidence.end)
    return one != other and sum({each.owner, *each.listeners} == {one, other} for each in turns) <= 2
