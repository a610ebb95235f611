"""The Chroma index of a book.

A small embedding model reads only part of a 400-word chunk, so a chunk is indexed as its 80-word
windows. Neighbouring chunks share the window in which they overlap.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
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
BATCH, PAGE = 128, 5000
# Chroma's defaults miss up to a third of the true neighbours.
HNSW = {"space": "cosine", "ef_search": 400, "max_neighbors": 32}
TOLERANCE = 1e-3

_PAUSES = re.compile('[,;"“”_—]|--')  # a tenth of a novel's tokens, and no help in finding a passage


class VectorIndex:
    def __init__(self, book: BookFiles, embedder: Embedder, text: str, windows: Sequence[Span]) -> None:
        self.book, self.embedder, self.text, self.windows = book, embedder, text, windows
        self.name = _name(book, embedder)
        self.content = _content(book)
        self._is_checked = False

    def nearest(self, query: str, position: int, count: int) -> dict[int, float]:
        """The cosine of the nearest windows up to a chapter, by window number and best first."""
        vector = self.embedder([query])[0]
        found = self._query(vector, position, count)
        if found is None:
            self._restore()
            found = self._query(vector, position, count)
        if found is None:
            raise chroma.DamagedIndexError(
                f"The index in {self.book.vectordb} cannot be read. Delete that folder.",
                path=self.book.vectordb,
            )
        return found

    def _query(self, vector: NDArray[np.float32], position: int, count: int) -> dict[int, float] | None:
        """None if Chroma does not hold this text's vectors, whole."""
        try:
            with chroma.opened(self.book.vectordb) as client:
                collection = _collection(client, self.name)
                if not collection or collection.metadata["content"] != self.content:
                    return None
                if not self._is_checked and not _is_whole(collection):
                    return None
                self._is_checked = True
                where = {"chapter": {"$lte": position}}
                found = collection.query(
                    [vector], n_results=count, where=where, include=["metadatas", "distances"]
                )
        except chroma.DamagedIndexError:
            return None
        cosines: dict[int, float] = {}
        for entry, distance in zip(found["metadatas"][0], found["distances"][0], strict=True):
            cosines.setdefault(entry["window"], 1 - distance)  # a long window has several rows
        return cosines

    def _restore(self) -> None:
        if _content(self.book) != self.content:
            note(f"The text of {self.book.id} has changed. Indexing the earlier one for this conversation.")
            self.name = f"{_name(self.book, self.embedder)}-{self.content[:8]}"
        elif is_indexed(self.book, self.embedder):
            warn(f"The index of {self.book.id} is damaged, so it is being built again.")
        else:
            note(f"Indexing {self.book.id} with {self.embedder.name}. This happens once.")
        self.build()

    def build(self, known: Mapping[str, NDArray[np.float32]] | None = None) -> None:
        """Only what is new is embedded. `known` holds further vectors, by document."""
        pieces = [
            (number, piece)
            for number, window in enumerate(self.windows)
            for piece in self.embedder.pieces(plain(self.text[window.start : window.end]))
        ]
        documents = [piece for _, piece in pieces]
        vectors = {**stored_vectors(self.book, self.embedder), **(known or {})}
        new = sorted(set(documents) - vectors.keys(), key=lambda each: (len(each), each))
        for batch in track(
            [new[at : at + BATCH] for at in range(0, len(new), BATCH)], f"Indexing {self.book.id}"
        ):
            vectors |= zip(
                batch, self.embedder([_PAUSES.sub(" ", each) for each in batch], "document"), strict=True
            )
        rows = np.array([vectors[each] for each in documents], np.float32)
        entries = [{**self.windows[number].model_dump(), "window": number} for number, _ in pieces]
        receipt = self.book.vectordb / f"{self.name}.done"
        receipt.unlink(missing_ok=True)
        try:
            self._write(rows, documents, entries)
        except chroma.DamagedIndexError:
            warn(f"{self.book.vectordb} is damaged. Each book's index is built again when it is needed.")
            chroma.wipe(self.book.vectordb)
            self._write(rows, documents, entries)
        replace_file(receipt, self.content)

    def _write(self, rows: NDArray[np.float32], documents: list[str], entries: list[dict[str, Any]]) -> None:
        about = {"book": self.book.id, "embedding_model": self.embedder.name, "format_version": INDEX_VERSION}
        with chroma.opened(self.book.vectordb) as client:
            if _collection(client, self.name):
                client.delete_collection(self.name)
            collection = client.create_collection(
                self.name,
                configuration={"hnsw": HNSW},
                metadata={**about, "content": self.content, "checksum": _checksum(rows, entries)},
                embedding_function=None,
            )
            size = client.get_max_batch_size()
            for start in range(0, len(entries), size):
                part = slice(start, start + size)
                ids = [str(row) for row in range(len(entries))[part]]
                collection.add(ids, rows[part], entries[part], documents[part])


def is_indexed(book: BookFiles, embedder: Embedder) -> bool:
    """Answers without opening Chroma."""
    receipt = book.vectordb / f"{_name(book, embedder)}.done"
    is_noted = receipt.is_file() and receipt.read_bytes() == _content(book).encode()
    return is_noted and chroma.looks_sound(book.vectordb)


def stored_vectors(book: BookFiles, embedder: Embedder) -> dict[str, NDArray[np.float32]]:
    """By document. There are none if the index is damaged."""
    with suppress(chroma.DamagedIndexError), chroma.opened(book.vectordb) as client:
        if (collection := _collection(client, _name(book, embedder))) and _is_whole(collection):
            return {
                document: row
                for page in _pages(collection, "documents")
                for document, row in zip(
                    page["documents"], page["embeddings"].astype(np.float32), strict=True
                )
            }
    return {}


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
    stem = book.id[:40].replace(".", "-") if book.id.isascii() else "book"  # Chroma takes only ASCII
    return f"{stem}-{digest(book.id)[:12]}"


def _name(book: BookFiles, embedder: Embedder) -> str:
    return _prefix(book) + digest(embedder.name)[:6]


def _content(book: BookFiles) -> str:
    return digest(repr((INDEX_VERSION, book.hashes(TEXT), chroma.server_url())))


def _checksum(rows: NDArray[np.float32], entries: Sequence[dict[str, Any]]) -> float:
    return float(np.sum(rows, dtype=np.float64) + sum(entry["window"] for entry in entries))


def _pages(collection: Any, beside: str) -> Iterator[Any]:
    """The vectors. Chroma cannot return more rows at once than SQLite takes variables."""
    for offset in range(0, collection.count(), PAGE):
        yield collection.get(include=["embeddings", beside], limit=PAGE, offset=offset)


def _is_whole(collection: Any) -> bool:
    checksum = sum(
        _checksum(each["embeddings"], each["metadatas"]) for each in _pages(collection, "metadatas")
    )
    return bool(abs(checksum - collection.metadata["checksum"]) < TOLERANCE)


def _collection(client: Any, name: str) -> Any:
    from chromadb.errors import NotFoundError

    try:
        return client.get_collection(name, embedding_function=None)
    except NotFoundError:
        return None
