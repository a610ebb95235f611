"""Sentence embeddings, and the cross-encoder that reads a query beside a passage."""

import os
import shutil
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avatar.hub import model_folder
from avatar.schemas.errors import ModelError
from avatar.schemas.manifest import DEFAULT_EMBEDDING_MODEL
from avatar.store.bert import Bert

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKING_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
MAX_TOKENS = {DEFAULT_EMBEDDING_MODEL: 256, RERANKING_MODEL: 512}

_LOADING = threading.Lock()


class Embedder:
    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text."""
        model = _load(self.name)
        vectors = model(texts) if isinstance(model, Bert) else model.encode(texts, show_progress_bar=False)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)

    def pieces(self, text: str) -> list[str]:
        """The text in as few pieces as the model can read whole."""
        if self._fits(text):
            return [text]
        middle = len(text) // 2
        space = text.rfind(" ", middle // 2, middle)
        cut = space if space > 0 else middle
        return self.pieces(text[:cut]) + self.pieces(text[cut:])

    def _fits(self, text: str) -> bool:
        model = _load(self.name)
        if isinstance(model, Bert):
            return model.fits(text)
        return bool(len(model.tokenizer.tokenize(text)) + 2 <= model.max_seq_length)


def rerank(query: str, passages: Sequence[str]) -> NDArray[np.float32]:
    """The log-odds that each passage answers the query."""
    return np.asarray(_load(RERANKING_MODEL)([(query[:400], passage) for passage in passages])[:, 0])


def _load(name: str) -> Any:
    with _LOADING:
        return _loaded(name)


@cache
def _loaded(name: str) -> Any:
    folder = model_folder(name)
    device = os.environ.get("AVATAR_DEVICE") or (None if shutil.which("nvidia-smi") else "cpu")
    if name == RERANKING_MODEL or (name == DEFAULT_EMBEDDING_MODEL and device == "cpu"):
        return Bert(folder, MAX_TOKENS[name])
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return SentenceTransformer(str(folder), device=os.environ.get("AVATAR_DEVICE"), local_files_only=True)
    except (OSError, ValueError) as error:
        raise ModelError(f"{name} is not a sentence-transformers model. Check --embedding-model.") from error
