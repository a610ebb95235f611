import numpy as np
import pytest
from standins.command import avatar_process

from avatar.hub import model_folder
from avatar.schemas.manifest import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL, STATIC_MODEL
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


def test_static_vectors_know_like_words_and_pass_over_common_ones():
    query, like, unlike, nothing = Embedder(STATIC_MODEL)(
        [
            "It was the doctor who was in the boat.",
            "physician, ship",
            "It was the cook who was in the barn.",
            "",
        ]
    )
    assert query @ like > query @ unlike
    assert np.linalg.norm(nothing) == pytest.approx(1)


def test_neither_ingestion_nor_chat_imports_torch(model_server):
    for command in (["ingest", "sample", "--llm", "none"], ["chat", "Wren", "--message", "Who stopped it?"]):
        result = avatar_process(*command, python=["-X", "importtime"])
        assert result.returncode == 0 and "tokenizers" in result.stderr
        assert "torch." not in result.stderr
