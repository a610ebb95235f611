"""Runs the default encoders through ONNX Runtime, since importing torch takes longer than a turn."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avatar.files import replace_file
from avatar.hub import cache_folder
from avatar.settings import environment
from avatar.store.book import digest

GRAPH_VERSION = 1
BATCH_TOKENS = 256
WEIGHT_LEVELS = 63  # AVX2 adds pairs of products in 16 bits, which full 8-bit weights overflow
CONTRIB = "com.microsoft"

Array = NDArray[Any]


class Bert:
    """A cross-encoder runs in 8 bits. An embedder does not, since cut-offs rest on its exact cosines."""

    def __init__(self, folder: Path, max_tokens: int) -> None:
        import onnxruntime

        self.max_tokens = max_tokens
        self.tokenizer, self.words = load_tokenizer(folder), word_vectors(folder)
        self.tokenizer.enable_truncation(max_tokens)
        self.is_classifier = "Classification" in (folder / "config.json").read_text("utf-8")
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = 1  # a thread for each batch does not crawl when cores are shared
        self.session = onnxruntime.InferenceSession(_graph(folder), options, ["CPUExecutionProvider"])

    def __call__(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> Array:
        """A row for each text: a classifier's logits, or else the mean of the tokens' vectors."""
        return self.run([(each.ids, each.type_ids) for each in self.tokenizer.encode_batch_fast(list(texts))])

    def count_tokens(self, text: str) -> int:
        return len(self.tokenizer.encode(text, add_special_tokens=False))

    def run(self, rows: Sequence[tuple[list[int], list[int]]]) -> Array:
        """For each row of tokens and their types. A batch has rows of one length, so none is padded."""
        order = sorted(range(len(rows)), key=lambda number: len(rows[number][0]))
        batches = []
        for length, group in groupby((rows[number] for number in order), lambda row: len(row[0])):
            # In 8 bits, a row's rounding would depend on its neighbours.
            size, alike = 1 if self.is_classifier else max(1, BATCH_TOKENS // length), list(group)
            batches += [np.array(alike[at : at + size], np.int64) for at in range(0, len(alike), size)]
        with ThreadPoolExecutor(environment().threads or os.cpu_count()) as pool:
            return np.concatenate(list(pool.map(self._read, batches)))[np.argsort(order)]

    def _read(self, batch: Array) -> Array:
        inputs = {"words": self.words[batch[:, 0]], "types": batch[:, 1], "places": np.arange(batch.shape[2])}
        return np.asarray(self.session.run(None, inputs)[0])


def load_tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@cache
def word_vectors(folder: Path) -> Array:
    from safetensors import safe_open

    with safe_open(folder / "model.safetensors", "numpy") as file:
        names = file.keys()
        return np.asarray(file.get_tensor(next(each for each in names if "word_embeddings" in each)))


def _graph(folder: Path) -> Path:
    """Built in a second or two, and kept for all workspaces."""
    path = cache_folder() / "encoders" / f"{digest(repr((GRAPH_VERSION, folder)))}.onnx"
    if not path.is_file():
        replace_file(path, _Builder(folder).serialised())
    return path


class _Builder:
    def __init__(self, folder: Path) -> None:
        from safetensors.numpy import load_file

        self.config = json.loads((folder / "config.json").read_bytes())
        stored = load_file(folder / "model.safetensors")
        self.weights = {name.removeprefix("bert."): value for name, value in stored.items()}
        self.is_classifier = "classifier.weight" in self.weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def serialised(self) -> bytes:
        from onnx import TensorProto, helper

        kinds = {"words": TensorProto.FLOAT, "types": TensorProto.INT64, "places": TensorProto.INT64}
        inputs = [helper.make_tensor_value_info(name, kind, None) for name, kind in kinds.items()]
        output = helper.make_tensor_value_info(self.output(), TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "bert", inputs, [output], self.constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString())

    def node(self, op: str, *inputs: str | Array, **attributes: Any) -> str:
        from onnx import helper, numpy_helper

        output = f"value_{len(self.nodes)}"
        names = [each if isinstance(each, str) else f"{output}_{n}" for n, each in enumerate(inputs)]
        self.constants += [
            numpy_helper.from_array(each, name)
            for each, name in zip(inputs, names, strict=True)
            if not isinstance(each, str)
        ]
        self.nodes.append(helper.make_node(op, names, [output], **attributes))
        return output

    def output(self) -> str:
        types = self.node("Gather", self.weights["embeddings.token_type_embeddings.weight"], "types")
        places = self.node("Gather", self.weights["embeddings.position_embeddings.weight"], "places")
        hidden = self.norm(self.node("Add", "words", types), places, "embeddings.LayerNorm")
        for number in range(self.config["num_hidden_layers"]):
            hidden = self.layer(hidden, f"encoder.layer.{number}")
        if not self.is_classifier:
            return self.node("ReduceMean", hidden, np.array([1]), keepdims=0)
        first = self.node("Gather", hidden, np.array(0), axis=1)
        pooled = self.node("Tanh", self.node("Gemm", first, *self.pair("pooler.dense"), transB=1))
        return self.node("Gemm", pooled, *self.pair("classifier"), transB=1)

    def layer(self, hidden: str, name: str) -> str:
        parts = (self.dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        heads = self.config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *parts, domain=CONTRIB, num_heads=heads)
        attended = self.dense(attended, f"{name}.attention.output.dense")
        hidden = self.norm(attended, hidden, f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(hidden, f"{name}.intermediate.dense"), domain=CONTRIB)
        return self.norm(self.dense(wide, f"{name}.output.dense"), hidden, f"{name}.output.LayerNorm")

    def dense(self, rows: str, name: str) -> str:
        weight, bias = self.pair(name)
        if not self.is_classifier:
            return self.node("Add", self.node("MatMul", rows, weight.T), bias)
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-8) / np.float32(WEIGHT_LEVELS)
        levels = np.rint(weight.T / scales).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", rows, levels, scales, "", bias, domain=CONTRIB)

    def norm(self, rows: str, skipped: str, name: str) -> str:
        added, epsilon = self.node("Add", rows, skipped), self.config["layer_norm_eps"]
        return self.node("LayerNormalization", added, *self.pair(name), epsilon=epsilon)

    def pair(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
