"""Picks the engine for a checkpoint, converting it the first time."""

import json
import os
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from avatar.console import note
from avatar.llm.local.convert import can_convert, converted
from avatar.llm.local.engines import Engine, OnnxEngine, TorchEngine

_LOADING = threading.Lock()


def load_engine(checkpoint: Path) -> Engine:
    """Kept, so that many books share one copy of the weights. Use a fork of it."""
    with _LOADING:
        return _loaded(checkpoint)


def preload(checkpoint: Path) -> None:
    """ONNX Runtime loads without Python's lock, so the encoders' imports can go on beside it."""

    def load() -> None:
        with suppress(Exception):  # met again, and reported, when the engine is needed
            if _converts(checkpoint):
                load_engine(checkpoint)

    if _device() == "cpu":  # asked here, since two threads must not import torch at once
        threading.Thread(target=load, daemon=True).start()


@lru_cache(maxsize=1)
def _loaded(checkpoint: Path) -> Engine:
    device = _device()
    if device != "cpu":
        return TorchEngine(checkpoint, device)
    if _converts(checkpoint):
        return OnnxEngine(converted(checkpoint))
    note("This kind of model has no 8-bit conversion, so it runs slower and takes more memory.")
    return TorchEngine(checkpoint, device)


def _converts(checkpoint: Path) -> bool:
    return can_convert(json.loads((checkpoint / "config.json").read_bytes()))


def _device() -> str:
    import torch

    if chosen := os.environ.get("AVATAR_DEVICE"):
        return chosen
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"
