"""Times recall among many memories, beside a plain scan of the same rows in the same run.

It counts processor time, which other work on the machine disturbs less.
"""

import argparse
import random
import statistics
import tempfile
import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from avatar.memory.facts import statement
from avatar.memory.user_memory import UserMemory
from avatar.schemas.user import Who
from avatar.store.users import Places, UserStore
from avatar.store.users.terms import terms

WORDS = [f"word{number}" for number in range(5000)]
WEIGHTS = np.cumsum([1 / rank for rank in range(10, len(WORDS) + 10)]).tolist()  # as in real text


def sentence(chance: random.Random, length: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=length))


def embed(texts: Sequence[str]) -> NDArray[np.float32]:
    """Random unit vectors of MiniLM's size, so that only our own work is timed."""
    rows = np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=384) for text in texts])
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


def fill(mind: UserMemory, memories: int, chance: random.Random) -> None:
    """A turn and a fact for each memory, in conversations of 20 turns. One fact in five has expired."""
    with mind.store.db.transaction():
        for number in range(memories):
            if number % 20 == 0:
                conversation = mind.open("", new=True)
            turn = mind.store.append_turn(conversation.id, f"I {sentence(chance, 8)}.", sentence(chance, 30))
            expired = number % 5 == 0
            said = statement(turn.user_text, "passing" if expired else "lasting")
            mind.memories.add(said, turn, turn.at.timestamp() if expired else None)
            mind.episodes.save_vector(turn)


def median_ms(work: Callable[[str], object], messages: Sequence[str]) -> float:
    times = []
    for message in messages:
        began = time.process_time()
        work(message)
        times.append(time.process_time() - began)
    return 1000 * statistics.median(times)


def measure(mind: UserMemory, messages: Sequence[str]) -> dict[str, float]:
    conversation = mind.open("")

    def scan(message: str) -> object:
        wanted = set(terms(message))
        rows = mind.store.db.read("SELECT user_text, reply FROM turns")
        return max(rows, key=lambda row: len(wanted.intersection(terms(" ".join(row)))))

    def before(message: str) -> object:
        return mind.recall(conversation, message, mind.history(mind.open("")))

    def after(message: str) -> object:
        return mind.reflect(mind.store.append_turn(conversation.id, f"I keep {message}.", "Yes."), None)

    return {
        "plain scan": median_ms(scan, messages[:3]),
        "before the reply": median_ms(before, messages),
        "after the reply": median_ms(after, messages),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        mind = UserMemory(
            UserStore(Path(folder), "bench"), Who("", "bot"), Places(), 0, embed=embed, off=["identity"]
        )
        fill(mind, parser.parse_args().memories, chance)
        times = measure(mind, [sentence(chance, 6) for _ in range(30)])
    for name, took in times.items():
        print(f"{name:17} {took:7.1f} ms   {took / times['plain scan']:.3f} of the scan")


if __name__ == "__main__":
    main()
