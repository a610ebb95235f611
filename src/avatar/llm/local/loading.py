"""Picks the engine for a checkpoint, converting it the first time."""

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from avatar.console import note
from avatar.devices import chosen_device, device_for, say_not_used
from avatar.hub import weights_size
from avatar.llm.local.checkpoints import read_config
from avatar.llm.local.convert import can_convert, converted
from avatar.llm.local.engines import Engine, OnnxEngine, TorchEngine
from avatar.schemas.errors import ModelError

_LOADING = threading.Lock()


def load_engine(checkpoint: Path) -> Engine:
    """Kept, so that many books share one copy of the weights. Use a fork of it."""
    with _LOADING:
        return _loaded(checkpoint)


def preload(checkpoint: Path) -> None:
    """ONNX Runtime loads without Python's lock, so the encoders' imports can go on beside it."""

    def load() -> None:
        with suppress(Exception):  # met again, and reported, when the engine is needed
            load_engine(checkpoint)

    # Asked here, since two threads must not import torch at once.
    if device_for(weights_size(checkpoint)) == "cpu" and can_convert(read_config(checkpoint)):
        threading.Thread(target=load, daemon=True).start()


@lru_cache(maxsize=1)
def _loaded(checkpoint: Path) -> Engine:
    device = device_for(weights_size(checkpoint))
    if device != "cpu":
        try:
            return TorchEngine(checkpoint, device)
        except ModelError as error:
            if chosen_device():
                raise
            say_not_used(device, str(error.__cause__).strip().partition("\n")[0])
    if can_convert(read_config(checkpoint)):
        return OnnxEngine(converted(checkpoint))
    note("This kind of model has no 8-bit conversion, so it runs slower and takes more memory.")
    return TorchEngine(checkpoint, "cpu")
