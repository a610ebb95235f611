"""Sentence embeddings, and the cross-encoder that reads a query beside a passage."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avatar.hub import model_folder
from avatar.schemas.errors import ModelError

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKING_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"


class Embedder:
    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text."""
        vectors = _load(self.name).encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)

    def pieces(self, text: str) -> list[str]:
        """The text in as few pieces as the model can read whole."""
        model = _load(self.name)
        if len(model.tokenizer.tokenize(text)) + 2 <= model.max_seq_length:
            return [text]
        middle = len(text) // 2
        space = text.rfind(" ", middle // 2, middle)
        cut = space if space > 0 else middle
        return self.pieces(text[:cut]) + self.pieces(text[cut:])


def rerank(query: str, passages: Sequence[str]) -> NDArray[np.float32]:
    """The log-odds that each passage answers the query."""
    pairs = [(query[:400], passage) for passage in passages]
    scores = _load(RERANKING_MODEL).predict(
        pairs, activation_fn=lambda logits: logits, show_progress_bar=False
    )
    return np.asarray(scores, np.float32)


@cache
def _load(name: str) -> Any:
    folder = model_folder(name)
    from sentence_transformers import CrossEncoder, SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    kind = CrossEncoder if name == RERANKING_MODEL else SentenceTransformer
    try:
        return kind(str(folder), local_files_only=True)
    except (OSError, ValueError) as error:
        raise ModelError(f"{name} is not a sentence-transformers model. Check --embedding-model.") from error
