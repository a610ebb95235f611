"""Writes a Llama-style checkpoint as an 8-bit ONNX graph, one tensor at a time."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from avatar.console import note
from avatar.hub import cache_folder
from avatar.llm.local.onnx_graph import CONTRIB, ROTATION_BLOCK, Array, Graph
from avatar.schemas.errors import ModelError

GRAPH_VERSION = 2
MAX_TOKENS = 4096


def can_convert(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") in ("llama", "granite", "smollm3")
        and _rope(config).get("rope_type") in ("default", "llama3")
        and not any(config.get(key) for key in ("use_sliding_window", "attention_bias", "mlp_bias"))
        and all(config[key] % ROTATION_BLOCK == 0 for key in ("hidden_size", "intermediate_size"))
        and head_size(config) % 16 == 0
    )


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    """transformers 5 gathers these settings under one key."""
    if "rope_theta" in config:
        return {
            "rope_theta": config["rope_theta"],
            **(config.get("rope_scaling") or {"rope_type": "default"}),
        }
    return config.get("rope_parameters") or {}


def _frequencies(rope: dict[str, Any], size: int) -> Array:
    """Llama 3.1 and later slow the long waves down, leave the short ones, and blend those between."""
    plain = rope["rope_theta"] ** (-np.arange(0, size, 2) / size)
    if rope["rope_type"] == "default":
        return np.asarray(plain)
    turns = rope["original_max_position_embeddings"] * plain / (2 * np.pi)
    kept = np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [0, 1])
    return np.asarray(plain * (kept + (1 - kept) / rope["factor"]))


def head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def converted(checkpoint: Path) -> Path:
    """The checkpoint's `model.onnx`, built the first time and kept for all workspaces."""
    weights = sorted(checkpoint.glob("*.safetensors"))
    identity = repr([GRAPH_VERSION, *((str(p), p.stat().st_size, p.stat().st_mtime_ns) for p in weights)])
    folder = cache_folder() / "converted" / hashlib.sha256(identity.encode()).hexdigest()[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            note("Converting the model to 8 bits for this CPU. This happens once, in about a minute.")
            config, draft = json.loads((checkpoint / "config.json").read_bytes()), folder.with_suffix(".part")
            draft.mkdir(exist_ok=True)
            try:
                with (draft / "weights.bin").open("wb") as file:
                    (draft / "model.onnx").write_bytes(_Decoder(checkpoint, config, Graph(file)).build())
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder / "model.onnx"


class _Decoder:
    """The network: tokens and cached attention in, the last token's logits out."""

    def __init__(self, checkpoint: Path, config: dict[str, Any], graph: Graph) -> None:
        self.checkpoint = checkpoint
        self.config = config
        self.graph = graph
        angles = np.outer(np.arange(MAX_TOKENS), _frequencies(_rope(config), head_size(config)))
        self.rotary = [self.graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def weight(self, name: str) -> Array:
        from safetensors import safe_open

        for path in sorted(self.checkpoint.glob("*.safetensors")):
            with safe_open(path, "pt") as file:
                if f"{name}.weight" in file.keys():  # noqa: SIM118
                    tensor = file.get_tensor(f"{name}.weight")
                    if tensor.element_size() > 1 and tensor.is_floating_point():
                        return np.asarray(tensor.float())
        raise ModelError(
            f"{self.checkpoint} has no plain weights for {name}. Name a model that is not quantised."
        )

    def norm(self, hidden: str, name: str) -> str:
        epsilon = float(self.config["rms_norm_eps"])
        return self.graph.node("SimplifiedLayerNormalization", hidden, self.weight(name), epsilon=epsilon)

    def add(self, hidden: str, rows: str, name: str) -> str:
        weight = self.weight(name) * np.float32(self.config.get("residual_multiplier", 1))
        return self.graph.node("Add", hidden, *self.graph.linear(rows, weight))

    def attention(self, hidden: str, number: int) -> str:
        layer = f"model.layers.{number}"
        packed = np.concatenate([self.weight(f"{layer}.self_attn.{part}_proj") for part in "qkv"])
        # SmolLM3 lists a 0 for each layer that has no rotary embedding.
        rotates = self.config["no_rope_layers"][number] if "no_rope_layers" in self.config else 1
        attended = self.graph.node(
            "GroupQueryAttention",
            *self.graph.linear(self.norm(hidden, f"{layer}.input_layernorm"), packed),
            *("", "", f"past_{2 * number}", f"past_{2 * number + 1}", "last", "total"),
            *(self.rotary if rotates else ()),
            also=(f"present_{2 * number}", f"present_{2 * number + 1}"),
            domain=CONTRIB,
            do_rotary=rotates,
            num_heads=self.config["num_attention_heads"],
            kv_num_heads=self.config["num_key_value_heads"],
            scale=float(self.config.get("attention_multiplier", head_size(self.config) ** -0.5)),
        )
        return self.add(hidden, attended, f"{layer}.self_attn.o_proj")

    def feed_forward(self, hidden: str, number: int) -> str:
        layer, node = f"model.layers.{number}", self.graph.node
        normed = self.norm(hidden, f"{layer}.post_attention_layernorm")
        gate, up = self.graph.linear(normed, *(self.weight(f"{layer}.mlp.{p}_proj") for p in ("gate", "up")))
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
        return self.graph.linear(last, head / np.float32(config.get("logits_scaling", 1)))[0]

    def build(self) -> bytes:
        from onnx import TensorProto, helper

        value, config = helper.make_tensor_value_info, self.config
        shape = ["batch", config["num_key_value_heads"], "room", head_size(config)]
        caches = range(2 * config["num_hidden_layers"])
        inputs = [
            value("tokens", TensorProto.INT64, ["batch", "count"]),
            value("last", TensorProto.INT32, ["batch"]),
            value("total", TensorProto.INT32, []),
            *(value(f"past_{number}", TensorProto.FLOAT, shape) for number in caches),
        ]
        outputs = [
            value(self.logits(), TensorProto.FLOAT, ["batch", 1, config["vocab_size"]]),
            *(value(f"present_{number}", TensorProto.FLOAT, None) for number in caches),
        ]
        return self.graph.serialised(inputs, outputs)
