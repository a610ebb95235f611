"""Keeps the KV cache of a prompt's stable part on disk, so that a later chat need not read it again."""

import hashlib
import io
from pathlib import Path

import numpy as np

from avatar.files import replace_file
from avatar.hub import cache_folder
from avatar.llm.local.engines import OnnxEngine

MOST_FILES = 8  # each is about 60 MB with the default model


def restore(engine: OnnxEngine, tokens: list[int]) -> bool:
    path = _path(engine, tokens)
    try:
        layers = np.load(path)
        path.touch()
    except (FileNotFoundError, EOFError, ValueError):  # never saved, or damaged
        return False
    engine.seen, engine.latest = [], None
    for cache, layer in zip(engine.caches, layers, strict=True):
        cache[:, :, : len(tokens)] = layer
    engine.seen = list(tokens)
    return True


def save(engine: OnnxEngine, tokens: list[int]) -> None:
    if engine.shared(tokens) < len(tokens):  # the reading was stopped
        return
    path, buffer = _path(engine, tokens), io.BytesIO()
    np.save(buffer, np.array([cache[:, :, : len(tokens)] for cache in engine.caches], np.float16))
    replace_file(path, buffer.getvalue())
    restore(engine, tokens)  # rounded as it will be later, so that a reply does not depend on the cache
    for old in sorted(path.parent.glob("*.npy"), key=lambda each: -each.stat().st_mtime)[MOST_FILES:]:
        old.unlink(missing_ok=True)


def _path(engine: OnnxEngine, tokens: list[int]) -> Path:
    key = hashlib.sha256(repr((str(engine.graph), tokens)).encode()).hexdigest()[:32]
    return cache_folder() / "prefixes" / f"{key}.npy"
