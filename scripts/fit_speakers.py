"""Fits the speaker networks on the Project Dialogism Novel Corpus, and writes the weights that Avatar ships."""

import argparse
from pathlib import Path

from pdnc import novels, read_novel
from speaker_training import fit, make_example

from avatar.extractors.dialogue.ranker import WEIGHTS
from avatar.extractors.dialogue.story import read_story


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--networks", type=int, default=3)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    examples = [make_example(folder, read_story(read_novel(folder))) for folder in novels()]
    fit(examples, args.networks, args.epochs).save(args.output)
    print(f"Wrote {args.output}")


if __name__ == "__main__":
    main()
