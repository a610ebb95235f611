"""A small network that weighs the candidates of all turns together.

Each candidate has a state. In each round it sees the same person's state in the turns on either side,
and how likely they are to speak there, so a tag or a form of address reaches along a conversation.
`forward` is written once for numpy, which reads books, and torch, which fits the weights.
"""

from collections.abc import Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from avatar.extractors.dialogue.candidates import SLOTS, Table
from avatar.extractors.dialogue.references import NOBODY

Array = Any  # of numpy or torch

ROUNDS = 5
STEPS = [-1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6, -7, 7, -8, 8]
CLOSE_STEPS = 4  # over these the whole state is passed; over the rest, only the probability
BLOCK = 500  # turns that are weighed at once, so that memory does not grow with the book
SURE = 5  # log odds that a plain named tag starts with
PAUSE = 60  # tokens of narration that loosen the tie between two turns


class Inputs(NamedTuple):
    of_turn: Array  # turns, features
    of_candidate: Array  # turns, slots, features
    bias: Array  # turns, slots: negative where empty or ruled out, positive where a tag names the person
    same_person: Array  # turns, slots, steps: see Table.same_person
    ties: Array  # turns, 1, steps: near 1 where no narration comes between


class Scores(NamedTuple):
    speaks: Array  # turns, slots + 1: log probabilities; the last is "none of these"
    hears: Array  # turns, slots: log odds


def gather_inputs(table: Table, turn_features: Sequence[str], candidate_features: Sequence[str]) -> Inputs:
    turns = len(table.people)
    gaps = np.expm1(table.of_turn["gap"] * 3) + 1000 * table.of_turn["new chapter"]
    narration = np.cumsum(gaps, dtype=float)
    others = (np.arange(turns)[:, None] + STEPS).clip(0, turns - 1)
    bias = SURE * (table.of_candidate["tag: sure"] - 2 * table.of_candidate["ruled out"])
    return Inputs(
        np.stack([table.of_turn[name] for name in turn_features], -1),
        np.stack([table.of_candidate[name] for name in candidate_features], -1),
        np.where(table.people == NOBODY, -1e4, bias).astype(np.float32),
        np.stack([table.same_person(step) for step in STEPS], -1),
        np.exp(-abs(narration[others] - narration[:, None]) / PAUSE).astype(np.float32)[:, None],
    )


def blocks(inputs: Inputs) -> Iterator[tuple[Inputs, slice]]:
    """Runs of turns with all those around them that can sway them, and where the run itself lies."""
    reach = ROUNDS * max(STEPS)
    for start in range(0, len(inputs.bias), BLOCK):
        first = max(0, start - reach)
        part = Inputs(*(each[first : start + BLOCK + reach] for each in inputs))
        index = part.same_person - first * SLOTS
        inside = np.where((index >= 0) & (index < part.bias.size), index, -1)
        yield part._replace(same_person=inside), slice(start - first, start - first + BLOCK)


def forward(
    xp: ModuleType, weights: Mapping[str, Array], inputs: Inputs, dropout: Any = None
) -> list[Scores]:
    """The scores before each round and after the last. `xp` is numpy or torch."""

    def layer(name: str, values: Array) -> Array:
        flat = values.reshape(-1, values.shape[-1]) @ weights[name] + weights[f"{name}.bias"]
        return flat.reshape(*values.shape[:-1], -1)

    def activate(values: Array) -> Array:
        return dropout(values.relu()) if dropout else values.clip(min=0)

    def score(state: Array) -> Scores:
        odds = layer("out", state)
        speaks = xp.concatenate([odds[..., 0] + inputs.bias, inputs.bias[:, :1] * 0], 1)
        speaks = speaks - xp.amax(speaks, 1)[:, None]
        return Scores(speaks - xp.log(xp.exp(speaks).sum(1))[:, None], odds[..., 1] + inputs.bias.clip(max=0))

    def elsewhere(values: Array, index: Array) -> Array:
        flat = values.reshape(len(values) * SLOTS, -1)
        padded, rows = xp.concatenate([flat[:1] * 0, flat]), index.reshape(-1) + 1
        found = padded[rows] if xp is np else padded.index_select(0, rows)  # indexing is slow to fit
        return found.reshape(len(values), SLOTS, -1)

    features = layer("candidate", inputs.of_candidate) + layer("turn", inputs.of_turn)[:, None]
    state = layer("state", activate(features))
    scores = [score(state)]
    for number in range(ROUNDS):
        chances = xp.exp(scores[-1].speaks[:, :SLOTS, None])
        speaker = (chances * state).sum(1)
        around = xp.concatenate([speaker, xp.roll(speaker, 1, 0), xp.roll(speaker, -1, 0)], 1)
        far = elsewhere(chances, inputs.same_person)
        near = elsewhere(state, inputs.same_person[..., :CLOSE_STEPS])
        seen = xp.concatenate([state, near, 2 * chances, 2 * far, 2 * far * inputs.ties], 2)
        hidden = layer(f"{number}.seen", seen) + layer(f"{number}.around", around)[:, None]
        state = state + layer(f"{number}.change", activate(hidden))
        scores.append(score(state))
    return scores
