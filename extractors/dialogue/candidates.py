"""Picks the few people who could have spoken each turn, and holds the features of each."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest

import numpy as np
from numpy.typing import NDArray

from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.pronouns import Guess
from avatar.extractors.dialogue.references import NOBODY, Reference
from avatar.extractors.dialogue.tokens import NARRATION

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]

SLOTS = 10  # candidates for a turn
REMEMBERED = 30  # people, while sweeping through the book


class Table:
    """Features by name: one value for each turn, or one for each of a turn's candidates."""

    def __init__(self, candidates: list[list[int]]) -> None:
        turns = len(candidates)
        self.slots = [{person: slot for slot, person in enumerate(row)} for row in candidates]
        self.people: Integers = np.full((turns, SLOTS), NOBODY)
        for turn, row in enumerate(candidates):
            self.people[turn, : len(row)] = row
        self.of_turn: dict[str, Floats] = defaultdict(lambda: np.zeros(turns, np.float32))
        self.of_candidate: dict[str, Floats] = defaultdict(lambda: np.zeros((turns, SLOTS), np.float32))

    def note(self, name: str, turn: int, value: float = 1) -> None:
        self.of_turn[name][turn] = value

    def mark(self, name: str, turn: int, person: int, value: float = 1) -> None:
        """Keeps the greatest value given. Anyone who is not a candidate is ignored."""
        slot = self.slots[turn].get(person)
        if slot is not None and value > self.of_candidate[name][turn, slot]:
            self.of_candidate[name][turn, slot] = value

    def spread(self, values: Iterable[float]) -> Floats:
        """From a value for each person, the value for each candidate."""
        spread: Floats = np.array([*values, 0], np.float32)[self.people]
        return spread

    def same_person(self, step: int) -> Integers:
        """Where each candidate is, `step` turns on, as an index into all slots; -1 if they are not there."""
        turns = len(self.people)
        other = np.arange(turns) + step
        equal = self.people[:, :, None] == self.people[other.clip(0, turns - 1)][:, None, :]
        found = equal.any(2) & (self.people != NOBODY) & ((other >= 0) & (other < turns))[:, None]
        return np.where(found, other[:, None] * SLOTS + equal.argmax(2), -1)


def pick_candidates(story: ParsedBook, guesses: dict[Reference, Guess]) -> Table:
    """Those mentioned most, nearest and most actively, before the turn or after it."""
    tagged = {tag.subject for turn in story.turns for tag in turn.tags}
    events = [
        (reference.first, person, share * _weight(story, reference, reference in tagged))
        for reference in story.references
        for person, share in _meanings(reference, guesses).items()
    ]
    before = _sweep(events, [turn.first for turn in story.turns])
    after = _sweep([(-at, p, w) for at, p, w in reversed(events)], [-t.first for t in reversed(story.turns)])
    numbers = {person: number for number, person in enumerate(story.people)}
    speaks = {reference.person for reference in tagged}
    around = _chapters_around(story, guesses)
    rows = []
    for turn, past, future in zip(story.turns, before, reversed(after), strict=True):
        scores = {person: past.get(person, 0) + 0.6 * future.get(person, 0) for person in past | future}
        scores = {person: score * (1 if person in speaks else 0.4) for person, score in scores.items()}
        chapter = story.tokens.chapter(turn.first)
        scores = {person: score for person, score in scores.items() if chapter in around[person]}
        if narrator := story.narrator_at(turn.first):
            scores[numbers[narrator]] = np.inf
        for tag in turn.tags:
            scores |= dict.fromkeys([*tag.subject.options[:3], *guesses.get(tag.subject, {})][:5], np.inf)
        rows.append(nlargest(SLOTS, scores, key=scores.__getitem__))
    return Table(rows)


def _chapters_around(story: ParsedBook, guesses: dict[Reference, Guess]) -> dict[int, set[int]]:
    """Where each person may speak. Someone who is only spoken of does not, nor does one long gone."""
    around: dict[int, set[int]] = defaultdict(set)
    for reference in story.references:
        if story.tokens.quote[reference.first] == NARRATION or reference.role in ("address", "self"):
            chapter = story.tokens.chapter(reference.first)
            for number in _meanings(reference, guesses):
                person = story.people[number]
                has_a_part = person.spoke or person.called
                around[number] |= {chapter - 1, chapter, chapter + 1} if has_a_part else {chapter}
    return around


def _meanings(reference: Reference, guesses: dict[Reference, Guess]) -> Guess:
    meanings = {person: 0.3 if rank else 1.0 for rank, person in enumerate(reference.options[:3])}
    return meanings | guesses.get(reference, {}) if reference.kind == "description" else meanings


def _weight(story: ParsedBook, reference: Reference, tagged: bool) -> float:
    if tagged:
        return 3
    if story.tokens.quote[reference.first] != NARRATION:
        return {"address": 2, "self": 4}.get(reference.role, 0.1)
    weight = 1 if reference.role == "subject" else 0.5
    return weight * (0.5 if reference.kind == "description" else 1)


def _sweep(events: list[tuple[int, int, float]], stops: list[int]) -> list[dict[int, float]]:
    """At each stop, the weight of the mentions so far: part fades fast and part slowly."""
    levels: dict[int, tuple[int, float, float]] = {}

    def faded(person: int, now: int) -> tuple[float, float]:
        then, fast, slow = levels.get(person, (now, 0, 0))
        return fast * 0.5 ** ((now - then) / 250), slow * 0.5 ** ((now - then) / 2500)

    scores, taken = [], 0
    for stop in stops:
        while taken < len(events) and events[taken][0] < stop:
            at, person, weight = events[taken]
            fast, slow = faded(person, at)
            levels[person] = (at, fast + weight, slow + 0.1 * weight)
            taken += 1
        now = {person: sum(faded(person, stop)) for person in levels}
        kept = nlargest(REMEMBERED, now, key=now.__getitem__)
        levels = {person: levels[person] for person in kept}
        scores.append({person: now[person] for person in kept})
    return scores
