"""Picks the engine for a checkpoint, converting it the first time."""

import hashlib
import json
import os
import shutil
from pathlib import Path

from filelock import FileLock

from avatar.console import note
from avatar.hub import cache_folder
from avatar.llm.local.convert import GRAPH_VERSION, can_convert, convert
from avatar.llm.local.engines import Engine, OnnxEngine, TorchEngine


def load_engine(checkpoint: Path) -> Engine:
    device = os.environ.get("AVATAR_DEVICE") or _best_device()
    if device != "cpu":
        return TorchEngine(checkpoint, device)
    if can_convert(json.loads((checkpoint / "config.json").read_bytes())):
        return OnnxEngine(converted(checkpoint))
    note("This kind of model has no 8-bit conversion, so it runs slower and takes more memory.")
    return TorchEngine(checkpoint, device)


def converted(checkpoint: Path) -> Path:
    """The folder with the checkpoint's 8-bit graph."""
    weights = sorted(checkpoint.glob("*.safetensors"))
    identity = repr([GRAPH_VERSION, *((str(p), p.stat().st_size, p.stat().st_mtime_ns) for p in weights)])
    folder = cache_folder() / "converted" / hashlib.sha256(identity.encode()).hexdigest()[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            note("Converting the model to 8 bits for this CPU. This happens once, in about a minute.")
            draft = folder.with_suffix(".part")
            draft.mkdir(exist_ok=True)
            try:
                convert(checkpoint, draft)
                draft.rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return folder


def _best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"
