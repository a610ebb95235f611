"""Asks the model what two people are to each other, where no sentence says so: friends, lovers, enemies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import Literal

from pydantic import BaseModel

from avatar.extractors.notes.entailment import Infer, support
from avatar.extractors.notes.people import MARK, People
from avatar.extractors.ties.kinds import Vote
from avatar.schemas.model import LanguageModel, Message, Request
from avatar.schemas.notes import LEAST_SUPPORT, Note, SceneNotes
from avatar.templates import render

ASKED_AT = (4, 10, 20, 40, 80, 160)  # notes that name the two and nobody else
SHOWN = 6
HASTY = ("enemy", "colleague")  # in a few notes, one quarrel or one errand reads as these
LEAST_CONFLICTS = 2  # notes, for enemies
# Each answer as a kind of tie, with A as the one who is it.
ANSWERS = {
    "acquaintances": None,
    "relatives": None,
    "friends": "friend",
    "enemies": "enemy",
    "colleagues": "colleague",
    "A works for B": "servant",
    "B works for A": "employer",
    "romantically involved": "lover",
}


class Pair(BaseModel):
    they_are: Literal[tuple(ANSWERS)]  # type: ignore[valid-type]


def votes_on_pairs(
    people: People, rows: Sequence[SceneNotes], model: LanguageModel, infer: Infer
) -> Iterator[Vote]:
    """Names are masked, since a model that knows the book would tell how the two end."""
    shared: dict[tuple[str, str], list[Note]] = defaultdict(list)
    for note in (note for row in rows for note in row.notes if len(note.people) == 2):
        if not any(map(note.is_hidden_from, note.people)):  # both will be told of the tie
            one, other = sorted(people.annotated.ids[name] for name in note.people)
            shared[one, other].append(note)
    asked = [
        (pair, turn, _spread(notes[count // 2 * bool(turn) : count]))
        for pair, notes in shared.items()
        for turn, count in enumerate(ASKED_AT)
        if count <= len(notes)
    ]
    system = Message("system", render(__file__, "pair", answers=list(ANSWERS)))
    requests = [
        Request(
            [system, Message("user", _masked(people, dict(zip(pair, "AB", strict=True)), notes))], Pair, 30
        )
        for pair, _, notes in asked
    ]
    for number, answer in sorted(model.fill_each(requests), key=lambda each: each[0]):
        (one, other), turn, notes = asked[number]
        kind = answer and ANSWERS[answer.they_are]
        if kind and (kind != "enemy" or _are_in_conflict(people, one, other, notes, infer)):
            # Each answer outweighs those before it, so that the tie can change.
            weight = 1.0 if kind in HASTY and not turn else 2.0 * 1.7**turn
            yield Vote(one, kind, other, weight, notes[-1].evidence.chapter, notes[-1].evidence)


def _are_in_conflict(people: People, one: str, other: str, notes: Sequence[Note], infer: Infer) -> bool:
    """A small model takes two who talk over a crime for enemies."""
    lines = _masked(people, {one: "Leo", other: "Max"}, notes).splitlines()
    chances = (support(infer, line, "Leo and Max are in conflict.") for line in lines)
    return sum(chance >= LEAST_SUPPORT for chance in chances) >= LEAST_CONFLICTS


def _spread(notes: Sequence[Note]) -> Sequence[Note]:
    return notes[:: -ceil(len(notes) / SHOWN)][::-1]


def _masked(people: People, names: Mapping[str, str], notes: Sequence[Note]) -> str:
    marked = "\n".join(map(people.marked_note, notes))
    return people.annotated.names.masked(MARK.sub(lambda found: names.get(found[1], "someone"), marked), "X")
