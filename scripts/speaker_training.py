"""Fits the speaker networks with torch, on one thread."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from pdnc import identify_people, label_turns
from torch import Tensor

from avatar.extractors.dialogue.candidates import SLOTS, Table
from avatar.extractors.dialogue.features import describe_turns
from avatar.extractors.dialogue.habits import Habits, from_tags
from avatar.extractors.dialogue.network import CLOSE_STEPS, ROUNDS, STEPS, Inputs, forward
from avatar.extractors.dialogue.ranker import Ranker
from avatar.extractors.dialogue.story import Story

STATE, HIDDEN = 32, 64  # widths
STRETCH, BATCH = 48, 3  # turns in a stretch; stretches in a step
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.1
DROPOUT, FEATURE_DROPOUT = 0.1, 0.05
EARLY_ROUNDS, ADDRESSEES = 0.1, 0.4  # weights in the loss

Weights = dict[str, Tensor]


@dataclass
class Example:
    """One labelled novel. A turn whose speaker is no candidate has only the last slot of `speaks` set."""

    table: Table
    habits: Habits
    speaks: Tensor
    hears: Tensor


def make_example(folder: Path, story: Story) -> Example:
    table = describe_turns(story)
    labels = label_turns(folder, story)
    identities = identify_people(folder, story, labels)
    speaks = np.zeros((len(story.turns), SLOTS + 1), bool)
    hears = np.zeros((len(story.turns), SLOTS), np.float32)
    for at, label in labels.items():
        for person, slot in table.slots[at].items():
            speaks[at, slot] = label.speaker in identities[person]
            hears[at, slot] = bool(label.addressees & identities[person])
        speaks[at, SLOTS] = not speaks[at].any()
    habits = Habits(story, table)
    habits.note(*from_tags(table))
    return Example(table, habits, torch.from_numpy(speaks), torch.from_numpy(hears))


def fit(examples: Sequence[Example], networks: int, epochs: int) -> Ranker:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    turn_features = sorted({name for example in examples for name in example.table.of_turn})
    candidate_features = sorted({name for example in examples for name in example.table.of_candidate})
    ranker = Ranker(turn_features, candidate_features, [])
    for seed in range(networks):
        weights = _fit_network(examples, ranker, epochs, seed)
        ranker.networks.append({name: tensor.numpy() for name, tensor in weights.items()})
    return ranker


def _new_weights(ranker: Ranker) -> Weights:
    shapes = {
        "candidate": (len(ranker.candidate_features), HIDDEN),
        "turn": (len(ranker.turn_features), HIDDEN),
        "state": (HIDDEN, STATE),
        "out": (STATE, 2),
    }
    for number in range(ROUNDS):
        shapes[f"{number}.seen"] = (STATE * (1 + CLOSE_STEPS) + 1 + 2 * len(STEPS), HIDDEN)
        shapes[f"{number}.around"] = (3 * STATE, HIDDEN)
        shapes[f"{number}.change"] = (HIDDEN, STATE)
    weights = {}
    for name, (rows, columns) in shapes.items():
        scale = 0.3 if name.endswith(("around", "change")) else 1
        weights[name] = (torch.randn(rows, columns) * scale / rows**0.5).requires_grad_()
        weights[f"{name}.bias"] = torch.zeros(columns, requires_grad=True)
    return weights


def _fit_network(examples: Sequence[Example], ranker: Ranker, epochs: int, seed: int) -> Weights:
    torch.manual_seed(seed)
    chance = random.Random(seed)
    weights = _new_weights(ranker)
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=WEIGHT_DECAY, fused=True)
    drop, drop_features = _Dropout(DROPOUT, chance), _Dropout(FEATURE_DROPOUT, chance)
    first_pass = later_pass = [_inputs(example, ranker, None) for example in examples]
    for epoch in range(epochs):
        if epoch in (2, epochs // 2 + 1):
            later_pass = [_inputs(example, ranker, weights) for example in examples]
        batches = _batches(examples, chance)
        for step, batch in enumerate(batches):
            done = (epoch + step / len(batches)) / epochs
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(0.01 + 20 * done, 1 - done)
            inputs = _join([((first_pass if chance.random() < 0.25 else later_pass)[n], s) for n, s in batch])
            inputs = inputs._replace(
                of_turn=drop_features(inputs.of_turn), of_candidate=drop_features(inputs.of_candidate)
            )
            speaks = torch.cat([examples[number].speaks[stretch] for number, stretch in batch])
            hears = torch.cat([examples[number].hears[stretch] for number, stretch in batch])
            optimizer.zero_grad()
            torch.autograd.backward(_loss(weights, inputs, speaks, hears, drop))
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimizer.step()
    return {name: tensor.detach() for name, tensor in weights.items()}


class _Dropout:
    """Cuts its masks from one long one, which is much quicker than drawing each afresh."""

    def __init__(self, rate: float, chance: random.Random) -> None:
        self.mask = (torch.rand(1 << 22) > rate) / (1 - rate)
        self.chance = chance

    def __call__(self, values: Tensor) -> Tensor:
        start = self.chance.randrange(len(self.mask) - values.numel())
        return values * self.mask[start : start + values.numel()].view(values.shape)


def _inputs(example: Example, ranker: Ranker, weights: Weights | None) -> Inputs:
    """With habits learnt from the tags alone, or from what the network so far believes."""
    example.habits.note(*from_tags(example.table))
    if weights:
        network = {name: tensor.detach().numpy() for name, tensor in weights.items()}
        so_far = Ranker(ranker.turn_features, ranker.candidate_features, [network])
        example.habits.note(*so_far.believe(example.table, example.habits, passes=1))
    return Inputs(*map(torch.from_numpy, ranker.inputs(example.table)))


def _batches(examples: Sequence[Example], chance: random.Random) -> list[list[tuple[int, slice]]]:
    stretches = [
        (number, slice(max(start, 0), start + STRETCH))
        for number, example in enumerate(examples)
        for start in range(-chance.randrange(STRETCH), len(example.speaks), STRETCH)
    ]
    chance.shuffle(stretches)
    return [stretches[start : start + BATCH] for start in range(0, len(stretches), BATCH)]


def _join(stretches: list[tuple[Inputs, slice]]) -> Inputs:
    """Stretches end to end, with no candidate linked to another stretch."""
    parts, offset = [], 0
    for inputs, stretch in stretches:
        part = Inputs(*(tensor[stretch] for tensor in inputs))
        index, size = part.same_person - stretch.start * SLOTS, part.absent.numel()
        parts.append(
            part._replace(same_person=torch.where((index >= 0) & (index < size), index + offset, -1))
        )
        offset += size
    return Inputs(*(torch.cat(tensors) for tensors in zip(*parts, strict=True)))


def _loss(weights: Weights, inputs: Inputs, speaks: Tensor, hears: Tensor, drop: _Dropout) -> Tensor:
    scores = forward(torch, weights, inputs, drop)
    right = torch.stack([score.speaks for score in scores]).masked_fill(~speaks, -1e4).logsumexp(2)
    by_round = -(right * speaks.any(1)).sum(1)
    heard = torch.nn.functional.binary_cross_entropy_with_logits(scores[-1].hears, hears, reduction="none")
    loss = (
        by_round[-1] + EARLY_ROUNDS * by_round[:-1].sum() + ADDRESSEES * (heard.sum(1) * hears.any(1)).sum()
    )
    return loss / (STRETCH * BATCH)
