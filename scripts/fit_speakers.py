"""Fits the speaker networks on the Project Dialogism Novel Corpus, and writes the weights that Avatar ships.

Each network leaves one fold of authors out, so benchmarks/speakers.py can measure it on novels it never saw.
"""

import argparse
from pathlib import Path

from pdnc import folds
from speaker_examples import make_examples
from speaker_training import fit_network

from avatar.extractors.dialogue.ranker import WEIGHTS, Ranker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=14)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    novels = {folder: make_examples(folder) for fold in folds() for folder in fold}
    tables = [example.table for examples in novels.values() for example in examples]
    ranker = Ranker(
        turn_features=sorted({name for table in tables for name in table.of_turn}),
        candidate_features=sorted({name for table in tables for name in table.of_candidate}),
        networks=[],
    )
    for number, left_out in enumerate(folds()):
        print(f"Fitting network {number + 1} of {len(folds())}", flush=True)
        seen = [examples for folder, examples in novels.items() if folder not in left_out]
        ranker.networks.append(fit_network(seen, ranker, args.epochs, seed=number))
    ranker.save(args.output)
    print(f"Wrote {args.output}")


if __name__ == "__main__":
    main()
