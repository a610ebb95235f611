"""The Chroma index of a book.

A small embedding model reads only part of a 400-word chunk, so a chunk is indexed as its 80-word
windows. Neighbouring chunks share the window in which they overlap.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from avatar.console import track
from avatar.schemas.errors import AvatarError
from avatar.schemas.record import Span
from avatar.store.book import TEXT, BookFiles, digest
from avatar.store.embedding import Embedder
from avatar.text.prose import plain

INDEX_VERSION = 1
BATCH = 64
# Chroma's defaults miss up to a third of the true neighbours.
HNSW = {"space": "cosine", "ef_construction": 200, "ef_search": 400, "max_neighbors": 32}


class VectorIndex:
    def __init__(self, book: BookFiles, embedder: Embedder) -> None:
        self.book = book
        self.embedder = embedder
        self.name = f"{book.id[:40].replace('.', '-')}-{digest(book.id + embedder.name)[:12]}"
        self.content = digest(repr((INDEX_VERSION, book.hashes(TEXT))))
        self.receipt = book.vectordb / f"{self.name}.done"

    @property
    def is_built(self) -> bool:
        """Answers without opening Chroma."""
        database = self.book.vectordb / "chroma.sqlite3"
        return database.is_file() and self.receipt.is_file() and self.receipt.read_text() == self.content

    @cached_property
    def _client(self) -> Any:
        import chromadb
        from chromadb.config import Settings

        try:
            return chromadb.PersistentClient(self.book.vectordb, Settings(anonymized_telemetry=False))
        except (chromadb.errors.ChromaError, ValueError) as error:
            raise self._damaged() from error

    def build(self, text: str, windows: Sequence[Span]) -> None:
        entries = [
            (window, number, piece)
            for number, window in enumerate(windows)
            for piece in self.embedder.pieces(plain(text[window.start : window.end]))
        ]
        batches = [entries[start : start + BATCH] for start in range(0, len(entries), BATCH)]
        vectors = [self.embedder([piece for *_, piece in batch]) for batch in track(batches, "Indexing")]
        self.book.vectordb.mkdir(parents=True, exist_ok=True)
        with FileLock(self.book.vectordb / "write.lock"):
            self.receipt.unlink(missing_ok=True)
            self._replace(entries, np.concatenate(vectors))
            self.receipt.write_text(self.content)

    def _replace(self, entries: Sequence[tuple[Span, int, str]], vectors: NDArray[np.float32]) -> None:
        if self.name in [collection.name for collection in self._client.list_collections()]:
            self._client.delete_collection(self.name)
        about = {"book": self.book.id, "embedding_model": self.embedder.name, "format_version": INDEX_VERSION}
        collection = self._client.create_collection(
            self.name, configuration={"hnsw": HNSW}, metadata=about, embedding_function=None
        )
        size = self._client.get_max_batch_size()
        for start in range(0, len(entries), size):
            batch = entries[start : start + size]
            collection.upsert(
                ids=[str(start + offset) for offset in range(len(batch))],
                embeddings=vectors[start : start + size],
                documents=[piece for *_, piece in batch],
                metadatas=[{**window.model_dump(), "window": number} for window, number, _ in batch],
            )

    def nearest(self, vector: NDArray[np.float32], position: int, count: int) -> dict[int, float]:
        """The cosine of the nearest windows up to a chapter, by window number."""
        from chromadb.errors import ChromaError

        try:
            collection = self._client.get_collection(self.name, embedding_function=None)
            found = collection.query(
                [vector],
                n_results=count,
                where={"chapter": {"$lte": position}},
                include=["metadatas", "distances"],
            )
        except ChromaError as error:
            raise self._damaged() from error
        hits = zip(found["metadatas"][0], found["distances"][0], strict=True)
        return {entry["window"]: 1 - distance for entry, distance in reversed(list(hits))}

    def _damaged(self) -> AvatarError:
        return AvatarError(
            f"The index in {self.book.vectordb} is damaged. Delete that folder, and it is built again."
        )
