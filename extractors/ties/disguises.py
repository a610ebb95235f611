"""Finds two names of one person: a note gives both, or gives one and the model finds the other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import create_model

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.notes.people import People
from avatar.extractors.notes.pseudonyms import Pseudonyms
from avatar.extractors.ties.kinds import Vote
from avatar.extractors.ties.statements import stated_aliases
from avatar.extractors.ties.votes import STATED
from avatar.schemas.model import LanguageModel, Message, Request
from avatar.schemas.notes import Note, SceneNotes
from avatar.templates import render
from avatar.text.names import is_somebody

BEFORE, AFTER = 12, 3  # notes shown around the one that tells of it
NOBODY = "none of these"


@dataclass(frozen=True)
class _Unmasking:
    note: Note
    alias: str | None
    person: str | None
    options: dict[str, str]  # ids, by stock name
    request: Request[Any]


def votes_on_disguises(
    people: People, rows: Sequence[SceneNotes], model: LanguageModel | None
) -> Iterator[Vote]:
    annotated, notes = people.annotated, [note for row in rows for note in row.notes]
    asked: list[_Unmasking] = []
    for at, note in enumerate(notes):
        marked = people.marked(
            note.text, note.evidence.chapter, {annotated.ids[name] for name in note.people}
        )
        for alias, person in stated_aliases(marked):
            if alias and person:
                yield from _vote(annotated, alias, person, note)
            else:
                near = notes[max(0, at - BEFORE) : at + AFTER + 1]
                near = [each for each in near if each.evidence.chapter == note.evidence.chapter]
                asked += _unmasking(people, note, alias, person, near)
    answers = dict(model.fill_each([each.request for each in asked])) if model else {}
    for number, each in enumerate(asked):
        if other := (answer := answers.get(number)) and each.options.get(answer.same_person):
            yield from _vote(annotated, each.alias or other, each.person or other, each.note)


def _unmasking(
    people: People, note: Note, alias: str | None, person: str | None, near: Sequence[Note]
) -> Iterator[_Unmasking]:
    """The question to ask, if anyone in the notes could be the other name."""
    annotated, known = people.annotated, alias or person or ""
    pseudonyms = Pseudonyms(people, note.evidence.chapter)
    name, shown = pseudonyms.of(known), pseudonyms.hidden(near)
    options = {
        given: key
        for key, given in pseudonyms.given.items()
        if is_somebody(annotated.cast[key])
        # A woman may pass as a man, but that is taken only from a note that names both.
        and {annotated.cast[key].gender, annotated.cast[known].gender} != {"female", "male"}
        and key != annotated.narrator_at(note.evidence.start)
        and _could_be_one(annotated, key, known, note)
    }
    if options:
        answers: Any = Literal[(*options, NOBODY)]
        prompt = render(__file__, "disguise", notes=shown, name=name, options=options, nobody=NOBODY)
        request = Request([Message("user", prompt)], create_model("Disguise", same_person=(answers, ...)), 30)
        yield _Unmasking(note, alias, person, options, request)


def _vote(annotated: AnnotatedBook, alias: str, person: str, note: Note) -> Iterator[Vote]:
    if _could_be_one(annotated, alias, person, note):
        yield Vote(alias, "alias", person, STATED, note.evidence.chapter, note.evidence)


def _could_be_one(annotated: AnnotatedBook, one: str, other: str, note: Note) -> bool:
    """Two who have talked with each other are two people."""
    turns = (turn[0] for turn in annotated.turns if turn[0].start < note.evidence.end)
    return one != other and sum({each.owner, *each.listeners} == {one, other} for each in turns) <= 2
