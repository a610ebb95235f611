"""Compares the embedded model's 8-bit engine with transformers, in one run.

python benchmarks/engines.py [MODEL]
"""

import sys
import time
from pathlib import Path

import numpy as np

from avatar.hub import model_folder
from avatar.llm.local.backend import LocalModel
from avatar.llm.local.decoding import softmax
from avatar.llm.local.engines import Engine, TorchEngine

PROMPT, WRITTEN = 400, 30


def measure(engine: Engine, tokens: list[int]) -> tuple[float, float, np.ndarray]:
    began = time.perf_counter()
    engine.logits(tokens[:PROMPT])
    read = time.perf_counter()
    odds = [softmax(engine.logits(tokens[: PROMPT + step])) for step in range(1, WRITTEN + 1)]
    return PROMPT / (read - began), WRITTEN / (time.perf_counter() - read), np.array(odds)


def main() -> None:
    model = LocalModel(sys.argv[1] if sys.argv[1:] else None)
    story = (Path(__file__).parents[1] / "data/sample/sample.txt").read_text("utf-8")
    tokens = model.tokenizer.encode(" ".join(story[3000:7000].split()))
    ours = measure(model.engine, tokens)
    theirs = measure(TorchEngine(model_folder(model.model), "cpu"), tokens)
    for name, (reading, writing, _) in (("8-bit", ours), ("transformers", theirs)):
        print(f"{name}: reads {reading:.0f} tokens/s, writes {writing:.1f}")
    print(f"ratios: {ours[0] / theirs[0]:.1f} and {ours[1] / theirs[1]:.1f}")
    print(f"mean KL divergence: {(theirs[2] * np.log(theirs[2] / ours[2])).sum(axis=1).mean():.3f}")


if __name__ == "__main__":
    main()
