"""400-word chunks with 80 words of overlap, never across a chapter."""

from collections.abc import Sequence
from itertools import groupby

from avatar.schemas.book import Book
from avatar.schemas.story import Chunk, Scene
from avatar.text.windows import CHUNK_WINDOWS, windows


def make_chunks(book: Book, scenes: Sequence[Scene]) -> list[Chunk]:
    staged = {chapter: list(group) for chapter, group in groupby(scenes, lambda scene: scene.chapter)}
    chunks = []
    for chapter, group in groupby(windows(book.text, book.chapters), lambda window: window.chapter):
        row = list(group)
        for first in range(0, max(len(row) - 1, 1), CHUNK_WINDOWS - 1):
            start, end = row[first].start, row[first : first + CHUNK_WINDOWS][-1].end
            overlapping = (each for each in staged.get(chapter, []) if each.start < end and each.end > start)
            present = list(dict.fromkeys(name for scene in overlapping for name in scene.present))
            text = book.text[start:end]
            chunks.append(Chunk(chapter=chapter, start=start, end=end, text=text, present=present))
    return chunks
