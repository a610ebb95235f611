"""Fits the speaker networks with torch, on one thread."""

import random
from collections.abc import Sequence

import torch
from speaker_examples import Example
from torch import Tensor

from avatar.extractors.dialogue.candidates import SLOTS, Floats
from avatar.extractors.dialogue.network import CLOSE_STEPS, ROUNDS, STEPS, Inputs, forward
from avatar.extractors.dialogue.ranker import Ranker
from avatar.extractors.dialogue.speaker_vocabulary import from_tags

STATE, HIDDEN = 32, 64  # widths
STRETCH, BATCH = 48, 3  # turns in a stretch; stretches in a step
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.15
DROPOUT, FEATURE_DROPOUT = 0.15, 0.08
EARLY_ROUNDS, ADDRESSEES = 0.1, 0.4  # weights in the loss
TELLINGS = (0.4, 0.35, 0.25)  # how often each of a novel's examples is drawn
FIRST_PASSES = 0.2  # share of steps whose habits come from the tags alone

Weights = dict[str, Tensor]
Labelled = tuple[Inputs, Tensor, Tensor]  # with who speaks and who hears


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


def fit_network(novels: Sequence[list[Example]], ranker: Ranker, epochs: int, seed: int) -> dict[str, Floats]:
    """An epoch reads each stretch of each novel once, in one of its tellings."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    chance = random.Random(seed)
    weights = _new_weights(ranker)
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=WEIGHT_DECAY, fused=True)
    drop, drop_features = _Dropout(DROPOUT, chance), _Dropout(FEATURE_DROPOUT, chance)
    first_pass = later_pass = [[_tensors(example, ranker, None) for example in novel] for novel in novels]
    for epoch in range(epochs):
        if epoch == epochs // 4:
            later_pass = [[_tensors(example, ranker, weights) for example in novel] for novel in novels]
        batches = _batches([len(novel[0].speaks) for novel in novels], chance)
        for step, stretches in enumerate(batches):
            done = (epoch + step / len(batches)) / epochs
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(0.01 + 20 * done, 1 - done)
            source = first_pass if chance.random() < FIRST_PASSES else later_pass
            inputs, speaks, hears = _join([(chance.choices(source[n], TELLINGS)[0], s) for n, s in stretches])
            inputs = inputs._replace(
                of_turn=drop_features(inputs.of_turn), of_candidate=drop_features(inputs.of_candidate)
            )
            optimizer.zero_grad()
            torch.autograd.backward(_loss(weights, inputs, speaks, hears, drop))
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimizer.step()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


class _Dropout:
    """Cuts its masks from one long one, which is much quicker than drawing each afresh."""

    def __init__(self, rate: float, chance: random.Random) -> None:
        self.mask = (torch.rand(1 << 22) > rate) / (1 - rate)
        self.chance = chance

    def __call__(self, values: Tensor) -> Tensor:
        start = self.chance.randrange(len(self.mask) - values.numel())
        return values * self.mask[start : start + values.numel()].view(values.shape)


def _tensors(example: Example, ranker: Ranker, weights: Weights | None) -> Labelled:
    """With habits learnt from the tags alone, or from what the network so far believes."""
    example.habits.note(*from_tags(example.table))
    if weights:
        network = {name: tensor.detach().numpy() for name, tensor in weights.items()}
        example.habits.note(*ranker.weigh(example.table, [network]))
    inputs = Inputs(*map(torch.from_numpy, ranker.inputs(example.table)))
    return inputs, torch.from_numpy(example.speaks), torch.from_numpy(example.hears)


def _batches(lengths: list[int], chance: random.Random) -> list[list[tuple[int, slice]]]:
    stretches = [
        (number, slice(max(start, 0), start + STRETCH))
        for number, length in enumerate(lengths)
        for start in range(-chance.randrange(STRETCH), length, STRETCH)
    ]
    chance.shuffle(stretches)
    return [stretches[start : start + BATCH] for start in range(0, len(stretches), BATCH)]


def _join(stretches: list[tuple[Labelled, slice]]) -> Labelled:
    """Stretches end to end, with no candidate linked to another stretch."""
    parts, offset = [], 0
    for (inputs, speaks, hears), stretch in stretches:
        part = Inputs(*(tensor[stretch] for tensor in inputs))
        index, size = part.same_person - stretch.start * SLOTS, part.bias.numel()
        part = part._replace(same_person=torch.where((index >= 0) & (index < size), index + offset, -1))
        parts.append((*part, speaks[stretch], hears[stretch]))
        offset += size
    *joined, speaks, hears = (torch.cat(tensors) for tensors in zip(*parts, strict=True))
    return Inputs(*joined), speaks, hears


def _loss(weights: Weights, inputs: Inputs, speaks: Tensor, hears: Tensor, drop: _Dropout) -> Tensor:
    scores = forward(torch, weights, inputs, drop)
    right = torch.stack([score.speaks for score in scores]).masked_fill(~speaks, -1e4).logsumexp(2)
    by_round = -(right * speaks.any(1)).sum(1)
    heard = torch.nn.functional.binary_cross_entropy_with_logits(scores[-1].hears, hears, reduction="none")
    loss = (
        by_round[-1] + EARLY_ROUNDS * by_round[:-1].sum() + ADDRESSEES * (heard.sum(1) * hears.any(1)).sum()
    )
    return loss / (STRETCH * BATCH)
