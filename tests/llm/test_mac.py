"""The default model's way on a Mac, with a random model in its place. Here llama.cpp runs on the CPU."""

import os
import shutil

import numpy as np
import psutil
import pytest
from standins.checkpoints import save_as_gguf

from avatar.llm.local import DEFAULT_GGUF, checkpoints
from avatar.llm.local.backend import LocalModel
from avatar.llm.local.decoding import softmax
from avatar.llm.local.engines import TorchEngine
from avatar.schemas.errors import ModelError
from avatar.schemas.model import Message


@pytest.fixture
def hub(random_model, tmp_path, monkeypatch):
    """The files that the hub serves to a Mac."""

    def snapshot(_repository, allow_patterns, local_dir):
        local_dir.mkdir(parents=True, exist_ok=True)
        for file in [file for pattern in allow_patterns for file in served.glob(pattern)]:
            shutil.copy(file, local_dir)

    def download(_repository, file, local_dir):
        shutil.copy(served / file, local_dir)

    served = shutil.copytree(random_model, tmp_path / "hub")
    monkeypatch.setenv("AVATAR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr(checkpoints, "is_apple_silicon", lambda: True)
    monkeypatch.setattr(checkpoints, "model_folder", lambda *_: random_model)
    monkeypatch.setattr(checkpoints, "_default_as_gguf", checkpoints._default_as_gguf.__wrapped__)
    return served


def test_llama_cpp_agrees_with_transformers_and_opens_no_port(hub):
    def ports():
        return {each.laddr for each in psutil.Process().net_connections() if each.status == "LISTEN"}

    save_as_gguf(hub, hub / DEFAULT_GGUF)
    before, model, exact = ports(), LocalModel(), TorchEngine(hub, "cpu")
    tokens = model.tokenizer.encode("시계가 왜 멈췄나요? " * 12)
    for engine, end in [(model.engine, 300), (model.chat_engine, 9), (model.engine, 301), (model.engine, 40)]:
        odds = softmax(exact.logits(tokens[:end]))
        likely = np.argsort(odds)[-20:]
        assert np.exp(engine.logits(tokens[:end]))[likely] == pytest.approx(odds[likely], rel=0.05)
    assert "".join(model.stream([Message("user", "Hello")], max_tokens=5))
    assert not list(checkpoints.checkpoint_folder(model.model).glob("*.safetensors"))
    assert ports() <= before


def test_the_original_files_serve_where_the_hub_has_no_gguf(hub, random_model):
    assert checkpoints.checkpoint_folder(LocalModel().model) == random_model


def test_a_damaged_file_is_reported_and_the_advice_works(hub, random_model, monkeypatch):
    (hub / DEFAULT_GGUF).write_bytes(os.urandom(99))
    with pytest.raises(ModelError, match="does not run in xllamacpp.*AVATAR_DEVICE=cpu"):
        LocalModel().prepare([])
    monkeypatch.setenv("AVATAR_DEVICE", "cpu")
    assert checkpoints.checkpoint_folder(LocalModel().model) == random_model
