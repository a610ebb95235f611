"""Ingests a serial of 200 short chapters and one of 2,000, then each with ten more, and gives the ratios.

The model is the tests' stand-in, in this process, and the embedder is a stub that hashes its text. So the
times, which are CPU seconds, are Avatar's own share and Chroma's. The cast grows with the story.
"""

import argparse
import resource
import sys
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from standins.scripted import Scripted
from standins.serials import serial

from avatar.extractors.reading.answers import Answer
from avatar.flows import stages
from avatar.flows.ingest import plan
from avatar.store.embedding import Embedder
from avatar.store.workspace import Workspace

ADDED = 10


def megabytes() -> float:
    """The peak so far."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def ingested(path: Path) -> dict[str, float]:
    model, embedded, figures = Scripted(), [], {}

    def embed(_, texts, role="query"):
        embedded.extend(texts)
        rows = np.array([np.random.default_rng(zlib.crc32(each.encode())).normal(size=32) for each in texts])
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)

    def timed(stage, work):
        def run():
            began = time.process_time()
            work()
            figures[f"{stage}, s"] = time.process_time() - began

        return run

    with (
        patch("avatar.flows.job.select_model", return_value=model),
        patch("avatar.flows.text_tasks.model_folder"),
        patch("os.fsync"),
        patch.object(Answer, "model_json_schema", cache(Answer.model_json_schema)),  # or it hides the rest
        patch("avatar.store.embedding.cache_folder", return_value=path.parent),
        patch.multiple(Embedder, __call__=embed, pieces=lambda _, text: [text]),
    ):
        began = time.process_time()
        stages.run_stages(plan(Workspace.at(path.parent), path, {}), as_task=timed)
    memories = [each.rpartition("# Chapter ")[0] for each in model.prompts]
    return figures | {
        "in all, s": time.process_time() - began,
        "model calls": len(model.prompts),
        "texts embedded": len(embedded),
        "largest memory in a prompt, tokens": max(map(model.count_tokens, memories), default=0),
    }


def measured(chapters: int) -> dict[str, dict[str, float]]:
    with tempfile.TemporaryDirectory() as folder:

        def run(home: str, name: str, count: int) -> dict[str, float]:
            path = Path(folder, home, name)
            path.parent.mkdir(exist_ok=True)
            path.write_text(serial(count), "utf-8")
            figures = ingested(path) | {"peak memory over a tiny book's, MB": megabytes() - least}
            print(count, "chapters:", {key: round(each, 2) for key, each in figures.items()}, file=sys.stderr)
            return figures

        least = 0.0
        run("tiny", "tiny.txt", 5)  # so that imports do not count
        least = megabytes()
        return {
            "A new book": run("home", "first.txt", chapters),
            f"{ADDED} more chapters": run("home", "second.txt", chapters + ADDED),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chapters", type=int, default=2000, help="in the longer; the other has a tenth")
    longer = parser.parse_args().chapters
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        short, long = pool.map(measured, (longer // 10, longer))
    for case, figures in short.items():
        print(f"{case:<38}{longer // 10:>9}{longer:>9}    ratio")
        for name, few in figures.items():
            print(f"  {name:<36}{few:>9.1f}{long[case][name]:>9.1f}{long[case][name] / (few or 1):>9.1f}")
