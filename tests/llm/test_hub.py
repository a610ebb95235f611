"""Models in the hub's cache need no connection, and nothing is fetched twice."""

import json

import huggingface_hub
import pytest
from huggingface_hub.utils import filter_repo_objects

from avatar.hub import model_folder, weights_size
from avatar.schemas.errors import ModelError

SHARDS = {"a": "model-1.safetensors", "b": "model-2.safetensors"}
CHAT_MODEL = {
    "config.json": {"architectures": ["MistralForCausalLM"]},
    "model.safetensors.index.json": {"weight_map": SHARDS},
} | dict.fromkeys([*SHARDS.values(), "tokenizer.json", "tokenizer_config.json"], 0)
ENCODER = {
    "config.json": {"architectures": ["BertModel"]},
    "modules.json": [{"path": "1_Pooling", "type": "Pooling"}, {"path": "2_Normalize", "type": "Normalize"}],
} | dict.fromkeys(["model.safetensors", "vocab.txt", "1_Pooling/config.json"], 0)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Puts files in an empty cache, as the model `some/model`. The hub cannot be reached."""

    def unreachable(*_, **__):
        raise OSError("no connection")

    def put(files):
        for name, content in files.items():
            (snapshot / name).parent.mkdir(parents=True, exist_ok=True)
            (snapshot / name).write_text(json.dumps(content))
        return snapshot

    monkeypatch.setenv("AVATAR_CACHE", str(tmp_path / "avatar"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    for name in ("snapshot_download", "list_repo_files"):
        monkeypatch.setattr(huggingface_hub, name, unreachable)
    snapshot = tmp_path / "models--some--model" / "snapshots" / "abc"
    (tmp_path / "models--some--model" / "refs").mkdir(parents=True)
    (tmp_path / "models--some--model" / "refs" / "main").write_text("abc")
    return put


@pytest.mark.parametrize("files", [CHAT_MODEL, ENCODER])
def test_a_cached_model_loads_offline(cache, files):
    assert cache(files) == model_folder("some/model")


@pytest.mark.parametrize(
    ("files", "missing"), [(files, name) for files in (CHAT_MODEL, ENCODER) for name in files]
)
def test_part_of_a_model_is_not_taken_for_the_whole(cache, files, missing):
    cache({name: content for name, content in files.items() if name != missing})
    with pytest.raises(ModelError, match="no connection"):
        model_folder("some/model")


def test_weights_that_repeat_the_shards_are_left_out(cache, monkeypatch):
    files = CHAT_MODEL | {"consolidated.safetensors": 0}

    def download(_name, **patterns):
        return cache({name: files[name] for name in filter_repo_objects(files, **patterns)})

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr("avatar.hub._announce", lambda _: None)
    assert {path.name for path in model_folder("some/model").iterdir()} == set(CHAT_MODEL)
    assert weights_size(cache(files)) == len(SHARDS)
