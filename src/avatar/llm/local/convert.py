"""Converts a Llama-style checkpoint into an 8-bit ONNX graph, one tensor at a time.

Plain integer matrix products are the fastest thing a CPU offers, but a few huge activations ruin
them. Rotating activations and weights by the same Hadamard matrix leaves the product as it was and
spreads those outliers thin, so one scale a row is enough.
"""

import json
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

GRAPH_VERSION = 1
ROTATION_BLOCK = 64
WEIGHT_LEVELS = 63  # AVX2 adds pairs of products in 16 bits, which full 8-bit weights overflow
MAX_TOKENS = 4096
CONTRIB = "com.microsoft"

Array = NDArray[Any]


def can_convert(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") in ("llama", "granite")
        and "rope_theta" in config
        and not any(config.get(key) for key in ("rope_scaling", "attention_bias", "mlp_bias"))
        and all(config[key] % ROTATION_BLOCK == 0 for key in ("hidden_size", "intermediate_size"))
        and head_size(config) % 16 == 0
    )


def head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def convert(checkpoint: Path, target: Path) -> None:
    """Write `model.onnx` and its weights into `target`."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    with (target / "weights.bin").open("wb") as weights:
        decoder = _Decoder(checkpoint, config, weights)
        (target / "model.onnx").write_bytes(decoder.build())


def _hadamard(size: int) -> Array:
    matrix = np.ones((1, 1), np.float32)
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix / np.float32(np.sqrt(size))


class _Graph:
    """Collects nodes, and streams large constants to a file so that memory stays low."""

    def __init__(self, weights: BinaryIO) -> None:
        self.weights = weights
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: Array) -> str:
        from onnx import TensorProto, helper, numpy_helper

        name = f"constant_{len(self.constants)}"
        if value.nbytes < 1024:
            self.constants.append(numpy_helper.from_array(value, name))
            return name
        kind = helper.np_dtype_to_tensor_dtype(value.dtype)
        tensor = TensorProto(name=name, dims=value.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        self.weights.write(bytes(-self.weights.tell() % 65536))  # aligned, so it can be mapped
        place = {"location": "weights.bin", "offset": self.weights.tell(), "length": value.nbytes}
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self.weights.write(value.tobytes())
        self.constants.append(tensor)
        return name

    def node(self, op: str, *inputs: str | Array, also: tuple[str, ...] = (), **attributes: Any) -> str:
        from onnx import helper

        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = f"value_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, names, [output, *also], **attributes))
        return output

    def linear(self, rows: str, weight: Array) -> str:
        """`rows @ weight.T` in integers."""
        width = len(weight[0])
        rotation = _hadamard(ROTATION_BLOCK)
        weight = (weight.reshape(-1, ROTATION_BLOCK) @ rotation).reshape(weight.shape)
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-8) / np.float32(WEIGHT_LEVELS)
        levels = self.constant(np.rint(weight / scales[:, None]).astype(np.int8).T)

        blocks = self.node("Reshape", rows, np.array([-1, ROTATION_BLOCK]))
        rotated = self.node("MatMul", blocks, rotation)
        rotated = self.node("Reshape", rotated, np.array([1, -1, width]))
        peak = self.node("ReduceMax", self.node("Abs", rotated), np.array([-1]))
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        integers = self.node("QuantizeLinear", self.node("Div", rotated, peak), step, zero)
        product = self.node("MatMulIntegerToFloat", integers, levels, step, scales, zero, domain=CONTRIB)
        return self.node("Mul", product, peak)


class _Decoder:
    """The network: tokens and cached attention in, the last token's logits out."""

    def __init__(self, checkpoint: Path, config: dict[str, Any], weights: BinaryIO) -> None:
        self.checkpoint = checkpoint
        self.config = config
        self.graph = _Graph(weights)
        size = head_size(config)
        angles = np.outer(np.arange(MAX_TOKENS), config["rope_theta"] ** (-np.arange(0, size, 2) / size))
        self.rotary = [self.graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def weight(self, name: str) -> Array:
        from safetensors import safe_open

        for path in sorted(self.checkpoint.glob("*.safetensors")):
            with safe_open(path, "pt") as file:
                if f"{name}.weight" in file.keys():  # noqa: SIM118
                    return np.asarray(file.get_tensor(f"{name}.weight").float())
        raise KeyError(name)

    def norm(self, hidden: str, name: str) -> str:
        epsilon = float(self.config["rms_norm_eps"])
        return self.graph.node("SimplifiedLayerNormalization", hidden, self.weight(name), epsilon=epsilon)

    def add(self, hidden: str, rows: str, name: str) -> str:
        weight = self.weight(name) * np.float32(self.config.get("residual_multiplier", 1))
        return self.graph.node("Add", hidden, self.graph.linear(rows, weight))

    def attention(self, hidden: str, number: int) -> str:
        layer = f"model.layers.{number}"
        packed = np.concatenate([self.weight(f"{layer}.self_attn.{part}_proj") for part in "qkv"])
        attended = self.graph.node(
            "GroupQueryAttention",
            self.graph.linear(self.norm(hidden, f"{layer}.input_layernorm"), packed),
            *("", "", f"past_{2 * number}", f"past_{2 * number + 1}", "last", "total", *self.rotary),
            also=(f"present_{2 * number}", f"present_{2 * number + 1}"),
            domain=CONTRIB,
            do_rotary=1,
            num_heads=self.config["num_attention_heads"],
            kv_num_heads=self.config["num_key_value_heads"],
            scale=float(self.config.get("attention_multiplier", head_size(self.config) ** -0.5)),
        )
        return self.add(hidden, attended, f"{layer}.self_attn.o_proj")

    def feed_forward(self, hidden: str, number: int) -> str:
        layer, node = f"model.layers.{number}", self.graph.node
        normed = self.norm(hidden, f"{layer}.post_attention_layernorm")
        gate, up = (self.graph.linear(normed, self.weight(f"{layer}.mlp.{p}_proj")) for p in ("gate", "up"))
        gated = node("Mul", node("Mul", gate, node("Sigmoid", gate)), up)
        return self.add(hidden, gated, f"{layer}.mlp.down_proj")

    def logits(self) -> str:
        node, config = self.graph.node, self.config
        table = self.weight("model.embed_tokens").astype(np.float16)
        hidden = node("Cast", node("Gather", table, "tokens"), to=1)
        hidden = node("Mul", hidden, np.array(config.get("embedding_multiplier", 1), np.float32))
        for number in range(config["num_hidden_layers"]):
            hidden = self.feed_forward(self.attention(hidden, number), number)
        last = self.norm(node("Gather", hidden, np.array([-1]), axis=1), "model.norm")
        head = self.weight("model.embed_tokens" if config.get("tie_word_embeddings") else "lm_head")
        return self.graph.linear(last, head / np.float32(config.get("logits_scaling", 1)))

    def build(self) -> bytes:
        from onnx import TensorProto, helper

        value, config = helper.make_tensor_value_info, self.config
        shape = [1, config["num_key_value_heads"], MAX_TOKENS, head_size(config)]
        caches = range(2 * config["num_hidden_layers"])
        inputs = [
            value("tokens", TensorProto.INT64, [1, "count"]),
            value("last", TensorProto.INT32, [1]),
            value("total", TensorProto.INT32, []),
            *(value(f"past_{number}", TensorProto.FLOAT, shape) for number in caches),
        ]
        outputs = [
            value(self.logits(), TensorProto.FLOAT, [1, 1, config["vocab_size"]]),
            *(value(f"present_{number}", TensorProto.FLOAT, None) for number in caches),
        ]
        graph = helper.make_graph(self.graph.nodes, "decoder", inputs, outputs, self.graph.constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString())
