"""Compares the embedded model's 8-bit engine with Ollama at 8 bits, in one run.

    python benchmarks/engines.py [MODEL]

`ollama` must be on PATH. A private server is started on loopback, and given the same checkpoint.
"""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import requests
from urllib3 import Retry

from avatar.hub import model_folder
from avatar.llm.local.backend import LocalModel
from avatar.llm.local.decoding import sample

PROMPT, WRITTEN, ROUNDS = 300, 48, 3
STORY = " ".join((Path(__file__).parents[1] / "data/sample/sample.txt").read_text("utf-8")[1000:].split())


def ours(model: LocalModel, prompt: list[int]) -> tuple[float, float]:
    began = time.perf_counter()
    tokens = sample(model.engine.fork(), prompt, seed=0)
    next(tokens)
    read = time.perf_counter()
    for _ in range(WRITTEN):
        next(tokens)
    return len(prompt) / (read - began), WRITTEN / (time.perf_counter() - read)


def theirs(url: str, prompt: str) -> tuple[float, float]:
    options = {"num_predict": WRITTEN, "num_thread": os.cpu_count()}
    request = {"model": "same", "prompt": prompt, "raw": True, "stream": False, "options": options}
    got = requests.post(f"{url}/api/generate", json=request, timeout=600).json()
    return (
        1e9 * got["prompt_eval_count"] / got["prompt_eval_duration"],
        1e9 * got["eval_count"] / got["eval_duration"],
    )


@contextmanager
def ollama(checkpoint: Path) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{probe.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as folder:
        settings = os.environ | {"HOME": folder, "OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1"}
        quiet = {"env": settings, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        for file in checkpoint.iterdir():  # Ollama refuses the hub's symbolic links
            if file.is_file():
                Path(folder, file.name).hardlink_to(file.resolve())
        Path(folder, "Modelfile").write_text("FROM .\n")
        with subprocess.Popen(["ollama", "serve"], **quiet) as server, requests.Session() as session:
            try:
                session.mount(url, requests.adapters.HTTPAdapter(max_retries=Retry(8, backoff_factor=0.2)))
                session.get(url, timeout=10)
                subprocess.run(["ollama", "create", "same", "-q", "q8_0"], cwd=folder, check=True, **quiet)
                yield url
            finally:
                server.terminate()


def main() -> None:
    model = LocalModel(sys.argv[1] if sys.argv[1:] else None)
    story = model.tokenizer.encode(STORY)
    prompts = [story[start : start + PROMPT] for start in range(0, PROMPT * ROUNDS, PROMPT)]
    with ollama(model_folder(model.model)) as url:
        rounds = [(*ours(model, each), *theirs(url, model.tokenizer.decode(each))) for each in prompts]
    reads, writes, their_reads, their_writes = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"tokens/s in and out: {reads:.0f} and {writes:.1f}; Ollama {their_reads:.0f} and {their_writes:.1f}"
    )
    print(f"ratios: {reads / their_reads:.2f} and {writes / their_writes:.2f}")


if __name__ == "__main__":
    main()
