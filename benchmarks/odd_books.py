"""Looks for quadratic work: each odd book is read at one size, then at four times that."""

import sys
import time
from pathlib import Path

from avatar.extractors.chunks import make_chunks

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from standins.scripted import Scripted
from standins.stories import ReadBy, read

OPENING = 'Ada came in.\n\n"Good day," said Ada.\n\n"Good day," said Owen.\n\n'
BOOKS = {
    "one enormous paragraph": lambda n: (
        '"Is it late?" asked Ada. Owen looked at her. "Not very," he said. ' * n
    ),
    "one endless sentence": lambda n: "and Ada walked by the river with Owen " * n,
    "unclosed quotation marks": lambda n: "“Ada went on, and said Owen " * n,
    "unclosed in paragraphs": lambda n: '"Ada went on and on.\n\n' * n,
    "headings": lambda n: "".join(f'CHAPTER {at + 1}\n\n"Day {at}," said Ada.\n\n\n' for at in range(n)),
}


def seconds(text: str) -> float:
    """Every stage but the models' own work."""
    began = time.process_time()
    tables = ReadBy(Scripted(), read((OPENING + text).encode()))
    make_chunks(tables.book.book, tables.book.scenes)
    for lead in tables.book.dialogue.characters[:1]:
        tables.profile(lead.name, Scripted())
    return time.process_time() - began


if __name__ == "__main__":
    seconds("")  # imports
    for name, make in BOOKS.items():
        small, large = seconds(make(2500)), seconds(make(10_000))
        print(f"{name}: 10,000 take {large:.1f} s, {large / small:.1f} times as long as 2,500", flush=True)
