"""Runs a small BERT through ONNX Runtime in 8 bits: quicker than torch on a CPU, and to load."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from avatar.conversion import CONTRIB, Array, Graph, converted, quantised

GRAPH_VERSION = 2


class Bert:
    def __init__(self, checkpoint: Path, max_tokens: int) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.max_tokens = max_tokens
        self.tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(max_tokens)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = 1
        graph = converted(checkpoint, GRAPH_VERSION, _build)
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def fits(self, text: str) -> bool:
        return len(self.tokenizer.encode(text)) < self.max_tokens

    def __call__(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> Array:
        """A row for each text: a classifier's logits, or else the mean of the tokens' vectors."""
        # One text a pass: no padding, and a text's rounding does not depend on its neighbours.
        with ThreadPoolExecutor(int(os.environ.get("AVATAR_THREADS") or 0) or os.cpu_count()) as pool:
            return np.array(list(pool.map(self._read, texts)), np.float32)

    def _read(self, text: str | tuple[str, str]) -> Array:
        tokens = self.tokenizer.encode(text) if isinstance(text, str) else self.tokenizer.encode(*text)
        inputs = {"tokens": [tokens.ids], "sides": [tokens.type_ids], "places": [range(len(tokens))]}
        arrays = {name: np.array(value, np.int64) for name, value in inputs.items()}
        return np.ravel(self.session.run(None, arrays)[0])


def _build(checkpoint: Path, graph: Graph) -> bytes:
    from onnx import TensorProto, helper

    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "count"])
        for name in ("tokens", "sides", "places")
    ]
    output = helper.make_tensor_value_info(_Encoder(checkpoint, graph).output(), TensorProto.FLOAT, None)
    return graph.serialised(inputs, [output])


class _Encoder:
    def __init__(self, checkpoint: Path, graph: Graph) -> None:
        from safetensors.numpy import load_file

        self.config = json.loads((checkpoint / "config.json").read_bytes())
        stored = load_file(checkpoint / "model.safetensors")
        self.weights = {name.removeprefix("bert."): value for name, value in stored.items()}
        self.node = graph.node

    def pair(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def dense(self, rows: str, name: str) -> str:
        weight, bias = self.pair(name)
        return self.node("DynamicQuantizeMatMul", rows, *quantised(weight), "", bias, domain=CONTRIB)

    def norm(self, rows: str, skipped: str, name: str) -> str:
        """Spelt out, since the runtime's own layer norm is not vectorised and takes three times as long."""
        node, last, (gain, bias) = self.node, np.array([-1]), self.pair(name)
        rows = node("Add", rows, skipped)
        centred = node("Sub", rows, node("ReduceMean", rows, last))
        variance = node("ReduceMean", node("Mul", centred, centred), last)
        spread = node("Sqrt", node("Add", variance, np.array(self.config["layer_norm_eps"], np.float32)))
        return node("Add", node("Mul", node("Mul", centred, node("Reciprocal", spread)), gain), bias)

    def layer(self, hidden: str, name: str) -> str:
        parts = (self.dense(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        heads = self.config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *parts, domain=CONTRIB, num_heads=heads)
        attended = self.dense(attended, f"{name}.attention.output.dense")
        hidden = self.norm(attended, hidden, f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(hidden, f"{name}.intermediate.dense"), domain=CONTRIB)
        return self.norm(self.dense(wide, f"{name}.output.dense"), hidden, f"{name}.output.LayerNorm")

    def output(self) -> str:
        node = self.node
        word, side, place = (
            node("Gather", self.weights[f"embeddings.{table}_embeddings.weight"], index)
            for table, index in (("word", "tokens"), ("token_type", "sides"), ("position", "places"))
        )
        hidden = self.norm(node("Add", word, side), place, "embeddings.LayerNorm")
        for number in range(self.config["num_hidden_layers"]):
            hidden = self.layer(hidden, f"encoder.layer.{number}")
        if "classifier.weight" not in self.weights:
            return node("ReduceMean", hidden, np.array([1]))
        first = node("Gather", hidden, np.array(0), axis=1)
        pooled = node("Tanh", node("Gemm", first, *self.pair("pooler.dense"), transB=1))
        return node("Gemm", pooled, *self.pair("classifier"), transB=1)
