"""The fitted networks: their file, and their joint belief about a book."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avatar.extractors.dialogue.candidates import SLOTS, Floats, Table
from avatar.extractors.dialogue.network import Inputs, blocks, forward, gather_inputs
from avatar.extractors.dialogue.speaker_vocabulary import SpeakerVocabulary, from_tags

WEIGHTS = Path(__file__).with_name("weights.npz")
EARLY_PASSES = 2


class Posterior(NamedTuple):
    """For each turn's candidates. What `speaks` leaves short of 1 is the chance of somebody else."""

    speaks: Floats
    hears: Floats


@dataclass(frozen=True)
class Ranker:
    turn_features: list[str]
    candidate_features: list[str]
    networks: list[dict[str, Floats]]

    def inputs(self, table: Table) -> Inputs:
        return gather_inputs(table, self.turn_features, self.candidate_features)

    def predict(self, table: Table, habits: SpeakerVocabulary) -> Posterior:
        """Each pass learns the speakers' habits from the one before. Only the last needs every network."""
        belief = Posterior(*from_tags(table))
        for number in range(EARLY_PASSES):
            habits.note(*belief)
            belief = self.weigh(table, [self.networks[number % len(self.networks)]])
        habits.note(*belief)
        return self.weigh(table, self.networks)

    def weigh(self, table: Table, networks: list[dict[str, Floats]]) -> Posterior:
        speaks, hears = [], []
        for inputs, own in blocks(self.inputs(table)):
            scores = [forward(np, network, inputs)[-1] for network in networks]
            speaks.append(np.mean([np.exp(score.speaks[own, :SLOTS]) for score in scores], 0))
            hears.append(np.mean([0.5 + np.tanh(score.hears[own] / 2) / 2 for score in scores], 0))
        return Posterior(np.concatenate(speaks), np.concatenate(hears))

    def save(self, path: Path) -> None:
        arrays = {name: np.stack([one[name] for one in self.networks]) for name in self.networks[0]}
        np.savez_compressed(
            path,
            allow_pickle=False,
            turn_features=self.turn_features,
            candidate_features=self.candidate_features,
            **{name: array.astype(np.float16) for name, array in arrays.items()},
        )


@cache
def load_ranker(path: Path = WEIGHTS) -> Ranker:
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    features = [arrays.pop(name).tolist() for name in ("turn_features", "candidate_features")]
    count = len(arrays["out"])
    networks = [{name: array[n].astype(np.float32) for name, array in arrays.items()} for n in range(count)]
    return Ranker(features[0], features[1], networks)
