"""Compares the embedded model's engine with llama.cpp's, in one run.

    pip install xllamacpp
    python benchmarks/engines.py granite-3.3-2b-instruct-Q8_0.gguf [MORE.gguf ...]

The files hold the default model, as in ibm-granite/granite-3.3-2b-instruct-GGUF on the hub.
The engines take turns, with the same tokens and as many threads.
"""

import os
import sys
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import Literal

import xllamacpp
from pydantic import BaseModel

from avatar.llm.json_schemas import closed
from avatar.llm.local.backend import LocalModel
from avatar.llm.local.decoding import JsonDecoder, sample
from avatar.schemas.model import Message

PROMPT, ADDED, WRITTEN, ROUNDS = 192, 32, 20, 3
STORY = " ".join((Path(__file__).parents[1] / "data/sample/sample.txt").read_text("utf-8")[1000:].split())


class Scene(BaseModel):
    mood: Literal["calm", "tense"]
    summary: str


class Ours:
    def __init__(self, model: LocalModel) -> None:
        self.engine, self.vocabulary = model.engine, model.tokenizer.vocabulary

    def write(self, prompt: list[int], count: int) -> int:
        self.engine.latest = None  # llama.cpp, too, reads the last token again
        return len(list(islice(sample(self.engine, prompt, seed=0), count)))

    def write_json(self, prompt: list[int], count: int) -> int:
        decoder = JsonDecoder(self.vocabulary, prompt, Scene, count)
        while not decoder.is_done:
            decoder.step(self.engine.logits(decoder.tokens))
        return len(decoder.written)


class LlamaCpp:
    def __init__(self, file: str) -> None:
        params = xllamacpp.CommonParams()
        params.model.path, params.n_ctx, params.n_parallel, params.verbosity = file, 4096, 1, 1
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = os.cpu_count()
        params.cache_ram_mib = 0
        self.server = xllamacpp.Server(params)

    def write(self, prompt: list[int], count: int) -> int:
        return self._complete(prompt=prompt, n_predict=count, ignore_eos=True)

    def write_json(self, prompt: list[int], count: int) -> int:
        return self._complete(prompt=prompt, n_predict=count, json_schema=closed(Scene), temperature=0)

    def _complete(self, **request: object) -> int:
        return self.server.handle_completions(request)["usage"]["completion_tokens"]


def speeds(engine: Ours | LlamaCpp, prompt: list[int]) -> dict[str, float]:
    """Tokens a second. Each step finds the one before it in the cache."""
    marks = [time.perf_counter()]
    engine.write(prompt[:-ADDED], 1)
    marks.append(time.perf_counter())
    engine.write(prompt, 1)
    marks.append(time.perf_counter())
    written = engine.write(prompt, WRITTEN)
    marks.append(time.perf_counter())
    constrained = engine.write_json(prompt, WRITTEN)
    marks.append(time.perf_counter())
    counts = {"reading": len(prompt) - ADDED, "cached prefix": ADDED, "writing": written, "JSON": constrained}
    return {task: count / (marks[n + 1] - marks[n]) for n, (task, count) in enumerate(counts.items())}


def main() -> None:
    model = LocalModel()
    engines = {"ours": Ours(model)} | {Path(file).stem: LlamaCpp(file) for file in sys.argv[1:]}
    story, rounds = model.tokenizer.encode(STORY), defaultdict(list)
    question = model.tokenizer.encode(model.tokenizer.prompt([Message("user", "Summarise that as JSON.")]))[
        -ADDED:
    ]
    for engine in engines.values():
        engine.write(story[-8:], 2)  # to warm up
    for start in range(0, PROMPT * ROUNDS, PROMPT):
        for name, engine in engines.items():
            rounds[name].append(speeds(engine, story[start : start + PROMPT] + question))
            print(name, {task: round(speed, 1) for task, speed in rounds[name][-1].items()}, flush=True)
    print("Tokens/s in the best round, since a disturbance only slows; and as a share of ours:")
    for task in rounds["ours"][0]:
        best = {name: max(each[task] for each in rounds[name]) for name in engines}
        print(
            task, *(f"{name} {top:.1f} ({top / best['ours']:.2f})" for name, top in best.items()), sep=" | "
        )


if __name__ == "__main__":
    main()
