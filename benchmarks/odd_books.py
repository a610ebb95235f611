"""Looks for quadratic work: each odd book is read at one size, then at four times that."""

import time

import numpy as np

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.arc import make_arc
from avatar.extractors.chunks import make_chunks
from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.edition import read_book
from avatar.extractors.hearsay import with_hearsay
from avatar.extractors.notes.digest import Digester
from avatar.extractors.notes.passages import unread_passages
from avatar.extractors.profile import make_profile
from avatar.extractors.scenes import find_scenes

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


def embed(texts):
    return np.ones((len(texts), 1), np.float32)


def seconds(text: str) -> float:
    """Every stage but the models' own work."""
    began = time.process_time()
    book = read_book((OPENING + text).encode(), "odd.txt")
    dialogue = read_dialogue(book)
    reading = AnnotatedBook(book, dialogue, with_hearsay(book, dialogue, find_scenes(book, dialogue)))
    make_chunks(book, reading.scenes)
    knowledge, _, _ = Digester(reading).digest([], list(unread_passages(reading, [])), None)
    for lead in dialogue.characters[:1]:
        make_arc(reading, knowledge, make_profile(reading, knowledge, lead, "odd", None, embed), None, embed)
    return time.process_time() - began


if __name__ == "__main__":
    seconds("")  # imports
    for name, make in BOOKS.items():
        small, large = seconds(make(2500)), seconds(make(10_000))
        print(f"{name}: 10,000 take {large:.1f} s, {large / small:.1f} times as long as 2,500", flush=True)
