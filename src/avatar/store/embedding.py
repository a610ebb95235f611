"""Sentence embeddings, and the cross-encoder that reads a query beside a passage."""

import io
import math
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
from avatar.schemas.manifest import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL, STATIC_MODEL
from avatar.settings import environment
from avatar.store.bert import Bert, load_tokenizer, word_vectors
from avatar.store.book import digest

RERANKING_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
MAX_TOKENS = {DEFAULT_EMBEDDING_MODEL: 256, MULTILINGUAL_MODEL: 128, RERANKING_MODEL: 512}
COMMON_SHARE = 1e-3  # of all words; one that is so common counts half in a static vector
BATCH = 8  # texts are sorted by length, and small batches waste the least on padding

E5_PREFIXES = {"query": "query: ", "document": "passage: "}

Role = Literal["query", "document"]

_E5 = re.compile(r"(?i)\be5-(?:small|base|large)")
_IN_USE = threading.Lock()  # a model is loaded once, and transformers' tokenizers cannot be shared


class Embedder:
    """Only the search index takes another model, since the cut-offs elsewhere suit this one's cosines."""

    def __init__(self, name: str = DEFAULT_EMBEDDING_MODEL) -> None:
        self.name = name

    def __call__(self, texts: Sequence[str], role: Role = "query") -> NDArray[np.float32]:
        """A unit vector for each text."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        model = _load(self.name)
        vectors = model(texts, role) if isinstance(model, _Other) else model(texts)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), np.float32)

    def pieces(self, text: str) -> list[str]:
        """The text in as few pieces as the model can read whole."""
        model = _load(self.name)
        if len(text) + 8 <= model.max_tokens or model.count_tokens(text) + 8 <= model.max_tokens:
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
    return np.asarray(_load(RERANKING_MODEL)(pairs)[:, 0] if pairs else [], np.float32)


def _load(name: str) -> Any:
    with _IN_USE:
        return _loaded(name)


@cache
def _loaded(name: str) -> "Bert | _Static | _Other":
    if name == STATIC_MODEL:
        return _Static()
    return Bert(model_folder(name), MAX_TOKENS[name]) if name in MAX_TOKENS else _Other(name)


class _Static:
    """A text is the sum of its tokens' vectors, in which common words count for less."""

    max_tokens = math.inf

    def __init__(self) -> None:
        folder = model_folder(DEFAULT_EMBEDDING_MODEL)
        self.tokenizer, self.words = load_tokenizer(folder), word_vectors(folder)
        # The vocabulary has marks first, and then words from the commonest down, so Zipf's law applies.
        ranks = (np.arange(len(self.words)) - self.tokenizer.token_to_id("the")).clip(min=0) + 2
        self.weights = (COMMON_SHARE / (COMMON_SHARE + 1 / ranks / np.log(len(ranks)))).astype(np.float32)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        rows = (each.ids for each in self.tokenizer.encode_batch_fast(list(texts)))
        return np.array([self.weights[tokens] @ self.words[tokens] for tokens in rows])


class _Other:
    """A model of the user's choice, which sentence-transformers runs."""

    def __init__(self, name: str) -> None:
        folder = model_folder(name)
        import torch
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        if threads := environment().threads:
            torch.set_num_threads(threads)
        try:
            self.model = SentenceTransformer(
                str(folder),
                device=device_for(weights_size(folder)),
                local_files_only=True,
                model_kwargs={"dtype": "float32"},  # 16 bits are many times slower on a CPU
            )
        except (OSError, ValueError) as error:
            raise ModelError(
                f"{name} is not a sentence-transformers model.", hint="Check --embedding-model."
            ) from error
        self.max_tokens = self.model.max_seq_length or math.inf  # a static model reads any length
        # E5 needs prefixes, and its files do not say so.
        self.prefixes = E5_PREFIXES if _E5.search(name) and not any(self.model.prompts.values()) else {}

    def __call__(self, texts: Sequence[str], role: Role) -> NDArray[np.float32]:
        encode = self.model.encode_query if role == "query" else self.model.encode_document
        with _IN_USE:
            prefix = self.prefixes.get(role)
            return np.asarray(encode(list(texts), prompt=prefix, batch_size=BATCH, show_progress_bar=False))

    def count_tokens(self, text: str) -> int:
        with _IN_USE:
            return len(self.model.tokenizer.tokenize(text))
