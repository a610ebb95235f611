"""Checkpoints of other kinds, as tiny random models, and the choice of a device."""

import json
import shutil
import sys

import numpy as np
import pytest
import torch
import transformers

from avatar.devices import device_for
from avatar.llm.local.backend import LocalModel
from avatar.llm.local.engines import OnnxEngine
from avatar.llm.local.loading import load_engine
from avatar.schemas.errors import ModelError
from avatar.schemas.model import Message

SHAPE = {
    "vocab_size": 99,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
}
LLAMA_3 = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 32.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
TOKENS = np.random.default_rng(0).integers(3, 99, 200).tolist()
TURNS = "{% for m in messages %}[{{ m.role }}] {{ m.content }}\n{% endfor %}"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AVATAR_CACHE", str(tmp_path / "cache"))


def saved(folder, kind, **settings):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **SHAPE, initializer_range=0.15, **settings)
    network = transformers.AutoModelForCausalLM.from_config(config).eval()
    network.save_pretrained(folder)
    return lambda tokens: network(torch.tensor([tokens])).logits[0, -1].detach().numpy()


def with_template(source, folder, template, **config):
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    (folder / "chat_template.jinja").write_text(template)
    (folder / "config.json").write_text(
        json.dumps(json.loads((source / "config.json").read_bytes()) | config)
    )
    return LocalModel(str(folder))


def test_llama_3_is_converted_with_its_own_rotations(tmp_path):
    exact = saved(tmp_path / "scaled", "llama", rope_parameters=LLAMA_3)(TOKENS)
    unscaled = saved(
        tmp_path / "plain", "llama", rope_parameters={"rope_type": "default", "rope_theta": 500.0}
    )(TOKENS)
    engine = load_engine(tmp_path / "scaled")
    assert isinstance(engine, OnnxEngine)
    assert np.corrcoef(engine.logits(TOKENS), exact)[0, 1] > 0.98 > np.corrcoef(unscaled, exact)[0, 1]


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("lfm2", {"layer_types": ["conv", "full_attention"]}),
        (
            "granitemoehybrid",
            {
                "layer_types": ["mamba", "attention"],
                "mamba_n_heads": 8,
                "mamba_d_state": 8,
                "mamba_chunk_size": 16,
                "num_local_experts": 0,
            },
        ),
        ("gemma2", {"head_dim": 32, "sliding_window": 8}),
    ],
)
def test_a_hybrid_model_goes_on_and_goes_back(tmp_path, kind, settings):
    exact, engine = saved(tmp_path / kind, kind, **settings), load_engine(tmp_path / kind).fork()
    for tokens in (TOKENS[:30], TOKENS[:31], TOKENS[:40], TOKENS[:20] + [5]):
        np.testing.assert_allclose(engine.logits(tokens), exact(tokens), atol=0.01)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"quantization_config": {"quant_method": "fp8"}}, "quantised already"),
        ({"model_type": "t5"}, "cannot run"),
    ],
)
def test_a_model_that_cannot_run_is_refused_before_its_weights_are_fetched(
    random_model, tmp_path, monkeypatch, config, cause
):
    with_template(random_model, tmp_path / "hub", TURNS, **config)
    fetched = []
    monkeypatch.setattr("avatar.hub._download", lambda _, wanted: fetched.extend(wanted) or tmp_path / "hub")
    with pytest.raises(ModelError, match=cause):
        LocalModel("maker/model").start_loading()
    assert fetched and "*.safetensors" not in fetched


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}" + TURNS,
        TURNS.replace("messages", "messages if m.role != 'system'"),
    ],
)
def test_a_template_with_no_system_role(random_model, tmp_path, template):
    prompt = with_template(random_model, tmp_path / "model", template).tokenizer.prompt(
        [Message("system", "Be Ada."), Message("user", "Hello")]
    )
    assert prompt == "[user] Be Ada.\n\nHello\n"


def test_a_template_that_opens_a_thought_has_it_closed(random_model, tmp_path):
    model = with_template(random_model, tmp_path / "model", TURNS + "[assistant] <think>")
    assert model.tokenizer.prompt([Message("user", "Hello")]).endswith("<think>\n</think>\n\n")


def test_a_template_may_use_what_transformers_offers(random_model, tmp_path):
    template = (
        "{% set ns = namespace(text='') %}{% for m in messages %}{% set ns.text = m.content %}{% endfor %}"
        "{% generation %}{{ bos_token }}{{ ns.text }} {{ strftime_now('%Y') }}{% endgeneration %}"
        "{{ messages[0].content }}"
    )
    tokenizer = with_template(random_model, tmp_path / "model", template).tokenizer
    assert tokenizer.prompt([Message("system", "."), Message("user", "Hi")]) == "<|im_start|>Hi unknown."


def test_a_machine_with_no_gpu_driver_does_not_ask_torch(monkeypatch):
    monkeypatch.setattr("avatar.devices.DRIVERS", [])
    monkeypatch.setattr("avatar.devices.is_apple_silicon", lambda: False)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert device_for.__wrapped__(1) == "cpu"


@pytest.mark.parametrize(("free", "cause"), [(2e9, "2.0 GB free"), (80e9, "CUDA")])
def test_a_gpu_that_is_too_small_or_does_not_work_is_passed_over(monkeypatch, capsys, free, cause):
    if torch.cuda.is_available():
        pytest.skip("needs a machine whose GPU does not work")
    monkeypatch.setattr("avatar.devices.DRIVERS", [__file__])
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (free, free))
    assert device_for.__wrapped__(5_000_000_000) == "cpu"
    assert cause in capsys.readouterr().err
