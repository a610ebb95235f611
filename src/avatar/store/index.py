"""The Chroma index of a book.

A small embedding model reads only part of a 400-word chunk, so a chunk is indexed as its 80-word
windows. Neighbouring chunks share the window in which they overlap.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avatar.console import note, track, warn
from avatar.files import replace_file
from avatar.schemas.record import Span
from avatar.store import chroma
from avatar.store.book import TEXT, BookFiles, digest
from avatar.store.embedding import Embedder
from avatar.text.prose import plain

INDEX_VERSION = 1
BATCH = 64
# For those who query Chroma themselves: its defaults miss up to a third of the true neighbours.
HNSW = {"space": "cosine", "ef_search": 400, "max_neighbors": 32}
TOLERANCE = 1e-3

_PAUSES = re.compile('[,;"“”_—]|--')  # a tenth of a novel's tokens, and no help in finding a passage


@dataclass(frozen=True)
class Vectors:
    """A book's are few enough to search exactly, which also spares readers from holding Chroma open."""

    rows: NDArray[np.float32]
    windows: NDArray[np.int64]  # the window of each row; a long one has several
    chapters: NDArray[np.int64]

    def nearest(self, vector: NDArray[np.float32], position: int, count: int) -> dict[int, float]:
        """The cosine of the nearest windows up to a chapter, by window number."""
        cosines = self.rows[: np.searchsorted(self.chapters, position, "right")] @ vector
        return {int(self.windows[row]): float(cosines[row]) for row in np.argsort(cosines)[-count:]}

    @property
    def checksum(self) -> float:
        return float(self.rows.sum(dtype=np.float64) + self.windows.sum())


class VectorIndex:
    def __init__(self, book: BookFiles, embedder: Embedder) -> None:
        self.book = book
        self.embedder = embedder
        self.name = _prefix(book) + digest(embedder.name)[:6]
        self.content = digest(repr((INDEX_VERSION, book.hashes(TEXT), chroma.server_url())))
        self.receipt = book.vectordb / f"{self.name}.done"

    @property
    def is_built(self) -> bool:
        """Answers without opening Chroma."""
        is_noted = self.receipt.is_file() and self.receipt.read_bytes() == self.content.encode()
        return is_noted and chroma.looks_sound(self.book.vectordb)

    def load(self, text: str, windows: Sequence[Span]) -> Vectors:
        """From Chroma; or made again, if they are missing there or damaged."""
        if not self.is_built:
            note(f"Indexing {self.book.id} with {self.embedder.name}. This happens once.")
        elif vectors := self._read():
            return vectors
        else:
            warn(f"The index of {self.book.id} is damaged, so it is being built again.")
        return self.build(text, windows)

    def build(self, text: str, windows: Sequence[Span]) -> Vectors:
        pieces = [
            (number, piece)
            for number, window in enumerate(windows)
            for piece in self.embedder.pieces(plain(text[window.start : window.end]))
        ]
        documents = [piece for _, piece in pieces]
        lean = [_PAUSES.sub(" ", each) for each in documents]
        batches = [lean[start : start + BATCH] for start in range(0, len(lean), BATCH)]
        rows = np.concatenate([self.embedder(batch) for batch in track(batches, f"Indexing {self.book.id}")])
        entries = [{**windows[number].model_dump(), "window": number} for number, _ in pieces]
        vectors = _vectors(rows, entries)
        self.receipt.unlink(missing_ok=True)
        try:
            self._write(vectors, documents, entries)
        except chroma.DamagedIndexError:
            warn(f"{self.book.vectordb} is damaged. Each book's index is built again when it is needed.")
            chroma.wipe(self.book.vectordb)
            self._write(vectors, documents, entries)
        replace_file(self.receipt, self.content)
        return vectors

    def _write(self, vectors: Vectors, documents: list[str], entries: list[dict[str, Any]]) -> None:
        about = {"book": self.book.id, "embedding_model": self.embedder.name, "format_version": INDEX_VERSION}
        with chroma.opened(self.book.vectordb) as client:
            if _collection(client, self.name):
                client.delete_collection(self.name)
            collection = client.create_collection(
                self.name,
                configuration={"hnsw": HNSW},
                metadata={**about, "content": self.content, "checksum": vectors.checksum},
                embedding_function=None,
            )
            size = client.get_max_batch_size()
            for start in range(0, len(entries), size):
                part = slice(start, start + size)
                ids = [str(row) for row in range(len(entries))[part]]
                collection.add(ids, vectors.rows[part], entries[part], documents[part])

    def _read(self) -> Vectors | None:
        try:
            with chroma.opened(self.book.vectordb) as client:
                if not (collection := _collection(client, self.name)):
                    return None
                about, found = collection.metadata, collection.get(include=["embeddings", "metadatas"])
        except chroma.DamagedIndexError:
            return None
        order = np.argsort([int(key) for key in found["ids"]]).tolist()
        rows = np.asarray(found["embeddings"], np.float32)[order]
        vectors = _vectors(rows, [found["metadatas"][row] for row in order])
        is_whole = about["content"] == self.content and abs(vectors.checksum - about["checksum"]) < TOLERANCE
        return vectors if is_whole else None


def remove_indexes(book: BookFiles) -> None:
    """Of every embedding model."""
    try:
        if chroma.looks_sound(book.vectordb):
            with chroma.opened(book.vectordb) as client:
                for collection in client.list_collections():
                    if collection.name.startswith(_prefix(book)):
                        client.delete_collection(collection.name)
    except chroma.DamagedIndexError:
        chroma.wipe(book.vectordb)
    for receipt in book.vectordb.glob(f"{_prefix(book)}*.done"):
        receipt.unlink()


def _prefix(book: BookFiles) -> str:
    return f"{book.id[:40].replace('.', '-')}-{digest(book.id)[:12]}"


def _vectors(rows: NDArray[np.float32], entries: Sequence[dict[str, Any]]) -> Vectors:
    return Vectors(rows, *(np.array([entry[key] for entry in entries]) for key in ("window", "chapter")))


def _collection(client: Any, name: str) -> Any:
    from chromadb.errors import NotFoundError

    try:
        return client.get_collection(name, embedding_function=None)
    except NotFoundError:
        return None
