import numpy as np
import pytest

from avatar.hub import model_folder
from avatar.schemas.manifest import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL
from avatar.store.embedding import RERANKING_MODEL, Embedder, rerank

TEXTS = [
    "The key was under the mat.",
    "Rain fell all through the night, and the ferry did not sail.",
    "The cat was under the bed.",
    "열쇠는  어디에 있었나요? Café ☂",
    "far too long " * 200,
]


@pytest.mark.parametrize("name", [DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL])
def test_our_graph_embeds_as_sentence_transformers_does(name):
    theirs = Embedder(str(model_folder(name)))  # a folder is the user's own choice
    assert Embedder(name)(TEXTS) == pytest.approx(theirs(TEXTS), abs=1e-4)


def test_eight_bits_rerank_nearly_as_sentence_transformers_does():
    from sentence_transformers import CrossEncoder

    query = "Where was the key?"
    theirs = CrossEncoder(str(model_folder(RERANKING_MODEL))).predict([(query, text) for text in TEXTS])
    assert rerank(query, TEXTS) == pytest.approx(theirs, abs=0.6)
    assert np.array_equal(rerank(query, TEXTS[:1]), rerank(query, TEXTS)[:1])
