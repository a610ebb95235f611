"""Few-shot classifiers: kernel ridge regression on the sentence embeddings of labelled examples."""

import tomllib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from avatar.schemas.manifest import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL
from avatar.store.embedding import Embedder, embed_once

SHARPNESS = 1.5  # of the kernel
RIDGE = 0.1
OTHER = "other"


class Classifier:
    def __init__(self, examples: dict[str, list[str]], embedder: Embedder) -> None:
        self.labels, self.embedder = list(examples), embedder
        self.vectors = embed_once([text for texts in examples.values() for text in texts], embedder)
        targets = np.repeat(np.eye(len(examples)), [len(texts) for texts in examples.values()], axis=0)
        kernel = self._kernel(self.vectors)
        # scikit-learn has this, but takes over a second to import, and a chat would wait for it.
        self.weights = np.linalg.solve(kernel + RIDGE * np.eye(len(kernel)), targets)

    def scores(self, texts: list[str]) -> dict[str, float]:
        """For each label, about 0 to 1: the most that any of the texts scores."""
        # Without its full stop, a short Korean sentence lands far from its meaning.
        texts = [f"{text}." if text[-1:].isalpha() and not text[-1].isascii() else text for text in texts]
        return dict(zip(self.labels, map(float, self.table(texts).max(axis=0)), strict=True))

    def table(self, texts: list[str]) -> NDArray[np.float64]:
        """A row for each text, and a column for each label."""
        return self._kernel(self.embedder(texts)) @ self.weights if texts else np.zeros((0, len(self.labels)))

    def _kernel(self, vectors: NDArray[np.float32]) -> NDArray[np.float64]:
        return np.asarray(np.exp(SHARPNESS * (vectors @ self.vectors.T - 1)), np.float64)


@cache
def classifier(beside: str, name: str, *, foreign: bool = False) -> Classifier:
    """Of `examples/<name>.toml` beside the caller's `__file__`. `foreign` takes a multilingual model."""
    examples = tomllib.loads((Path(beside).parent / "examples" / f"{name}.toml").read_text("utf-8"))
    lines = {
        label: [line for line in text.strip().splitlines() if foreign or line.isascii()]
        for label, text in examples.items()
    }
    return Classifier(lines, Embedder(MULTILINGUAL_MODEL if foreign else DEFAULT_EMBEDDING_MODEL))
