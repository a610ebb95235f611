"""Picks the engine for a checkpoint, converting it the first time."""

import json
import os
from functools import lru_cache
from pathlib import Path

from avatar.console import note
from avatar.llm.local.convert import GRAPH_VERSION, build_decoder, can_convert
from avatar.llm.local.engines import Engine, OnnxEngine, TorchEngine
from avatar.llm.local.onnx_graph import converted


@lru_cache(maxsize=1)
def load_engine(checkpoint: Path) -> Engine:
    """Kept, so that many books share one copy of the weights. Use a fork of it."""
    device = os.environ.get("AVATAR_DEVICE") or _best_device()
    if device != "cpu":
        return TorchEngine(checkpoint, device)
    if can_convert(json.loads((checkpoint / "config.json").read_bytes())):
        return OnnxEngine(converted(checkpoint, GRAPH_VERSION, build_decoder))
    note("This kind of model has no 8-bit conversion, so it runs slower and takes more memory.")
    return TorchEngine(checkpoint, device)


def _best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"
