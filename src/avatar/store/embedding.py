"""Sentence embeddings, and the cross-encoder that reads a query beside a passage."""

import io
import math
import os
import re
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from avatar.devices import device_for
from avatar.files import replace_file
from avatar.hub import cache_folder, model_folder, weights_size
from avatar.schemas.errors import ModelError
from avatar.schemas.manifest import DEFAULT_EMBEDDING_MODEL
from avatar.store.book import digest

RERANKING_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
BATCH = 8  # texts are sorted by length, and small batches waste the least on padding

E5_PREFIXES = {"query": "query: ", "document": "passage: "}

_E5 = re.compile(r"(?i)\be5-(?:small|base|large)")
_IN_USE = threading.Lock()  # a tokenizer cannot be shared between threads


class Embedder:
    """Only the search index takes another model, since the cut-offs elsewhere suit the default's cosines."""

    def __init__(self, name: str = DEFAULT_EMBEDDING_MODEL) -> None:
        self.name = name

    def __call__(
        self, texts: Sequence[str], role: Literal["query", "document"] = "query"
    ) -> NDArray[np.float32]:
        """A unit vector for each text."""
        with _IN_USE:
            model = _load(self.name, "SentenceTransformer")
            # E5 needs these prefixes, and its files do not say so.
            prefix = E5_PREFIXES[role] if _E5.search(self.name) and not any(model.prompts.values()) else None
            encode = model.encode_query if role == "query" else model.encode_document
            vectors = encode(
                list(texts),
                prompt=prefix,
                batch_size=BATCH,
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return np.asarray(vectors, np.float32)

    def pieces(self, text: str) -> list[str]:
        """The text in as few pieces as the model can read whole."""
        with _IN_USE:
            model = _load(self.name, "SentenceTransformer")
            most = model.max_seq_length or math.inf  # a static model reads any length
            if len(text) + 8 <= most or len(model.tokenizer.tokenize(text)) + 8 <= most:
                return [text]
        middle = len(text) // 2
        space = text.rfind(" ", middle // 2, middle)
        cut = space if space > 0 else middle
        return self.pieces(text[:cut]) + self.pieces(text[cut:])


def embed_once(texts: list[str], embedder: Embedder) -> NDArray[np.float32]:
    """Kept in the cache, for a list that is needed again in every run."""
    path = cache_folder() / "vectors" / f"{digest(repr((embedder.name, texts)))}.npy"
    try:
        return np.asarray(np.load(path))
    except (FileNotFoundError, EOFError, ValueError):  # never saved, or damaged
        np.save(buffer := io.BytesIO(), vectors := embedder(texts))
        replace_file(path, buffer.getvalue())
        return vectors


def rerank(query: str, passages: Sequence[str]) -> NDArray[np.float32]:
    """The log-odds that each passage answers the query."""
    pairs = [(query[:400], passage) for passage in passages]
    return cross_encode(RERANKING_MODEL, pairs) if pairs else np.zeros(0, np.float32)


def cross_encode(name: str, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
    """A cross-encoder's logits for each pair."""
    with _IN_USE:
        model = _load(name, "CrossEncoder")
        logits = model.predict(
            list(pairs), batch_size=BATCH, activation_fn=lambda x: x, show_progress_bar=False
        )
    return np.asarray(logits, np.float32)


@cache
def _load(name: str, kind: str) -> Any:
    folder = model_folder(name)
    import sentence_transformers
    import torch
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    if threads := int(os.environ.get("AVATAR_THREADS") or 0):
        torch.set_num_threads(threads)
    try:
        load = getattr(sentence_transformers, kind)
        precision = {"dtype": "float32"}  # 16 bits are many times slower on a CPU
        device = device_for(weights_size(folder))
        return load(str(folder), device=device, local_files_only=True, model_kwargs=precision)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"{name} is not a sentence-transformers model.", hint="Check --embedding-model."
        ) from error
