"""The embedded model's time to read chapters, against its time to take in their tokens once.

python benchmarks/embedded_reading.py FILE CHAPTERS
"""

import sys
import time
from pathlib import Path

from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.edition import read_book
from avatar.extractors.reading.pieces import marked
from avatar.extractors.reading.reader import Reader
from avatar.extractors.scenes import find_scenes
from avatar.llm.local.backend import LocalModel


def main(file, count):
    book, model = read_book(Path(file).read_bytes(), Path(file).name), LocalModel()
    dialogue = read_dialogue(book)
    reader, engine = Reader(book, dialogue, find_scenes(book, dialogue), model), model.engine.fork()
    taking_in = reading = words = 0
    for chapter in book.chapters[: int(count)]:  # in turn, so that both meet the same machine
        began = time.monotonic()
        for piece in reader.pieces(chapter):
            engine.logits(model.tokenizer.encode(marked(book.text, piece, [])))
        middle = time.monotonic()
        list(reader.read([chapter.chapter], {}))
        taking_in, reading = taking_in + middle - began, reading + time.monotonic() - middle
        words += len(book.text[chapter.start : chapter.end].split())
    print(f"{words:,} words: read in {reading:.0f} s, {reading / taking_in:.2f} times {taking_in:.0f} s")
    print(model.usage)


if __name__ == "__main__":
    main(*sys.argv[1:])
