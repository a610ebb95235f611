"""Finds a checkpoint, and refuses one that cannot run before its weights are downloaded."""

import json
from functools import cache, partial
from pathlib import Path
from typing import Any

from avatar.console import note
from avatar.devices import chosen_device, is_apple_silicon
from avatar.hub import cache_folder, model_folder
from avatar.llm.local import DEFAULT_GGUF, DEFAULT_MODEL
from avatar.schemas.errors import ModelError

ELSEWHERE = "run it in Ollama or llama.cpp and use --llm openai:MODEL."


def checkpoint_folder(name: str) -> Path:
    is_for_a_mac = name == DEFAULT_MODEL and is_apple_silicon() and not chosen_device()
    return (is_for_a_mac and _default_as_gguf()) or model_folder(name, partial(_check, name))


@cache
def _default_as_gguf() -> Path | None:
    """The publisher's own 8-bit file is half the download, and llama.cpp runs it on any Mac's GPU."""
    folder = cache_folder() / "gguf" / DEFAULT_MODEL.replace("/", "--")
    if not (folder / DEFAULT_GGUF).is_file():
        from huggingface_hub import hf_hub_download, snapshot_download

        note(f"Downloading {DEFAULT_GGUF} (2.7 GB) from huggingface.co. This happens once.")
        try:
            snapshot_download(DEFAULT_MODEL, allow_patterns=["*.json", "*.jinja"], local_dir=folder)
            hf_hub_download(f"{DEFAULT_MODEL}-GGUF", DEFAULT_GGUF, local_dir=folder)
        except Exception:  # noqa: BLE001 - the hub's client raises its own, httpx's and the OS's errors
            note("That failed, so the model's original files are used.")
            return None
    return folder


def read_config(folder: Path, file: str = "config.json") -> dict[str, Any]:
    try:
        return dict(json.loads((folder / file).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def chat_template(folder: Path) -> str:
    if (folder / "chat_template.jinja").is_file():
        return (folder / "chat_template.jinja").read_text("utf-8")
    template = read_config(folder, "tokenizer_config.json").get("chat_template") or ""
    if isinstance(template, list):  # the others are for tools and documents
        template = {each["name"]: each["template"] for each in template}.get("default", "")
    return str(template)


def _check(name: str, folder: Path) -> None:
    config = read_config(folder)
    if not config:
        raise ModelError(
            f"{name} holds no model that transformers can read. Check --llm; for a GGUF file, {ELSEWHERE}"
        )
    if config.get("quantization_config") or config.get("quantization"):
        raise ModelError(
            f"{name} is quantised already, which Avatar cannot load. Name the original model, or {ELSEWHERE}"
        )
    if not chat_template(folder):
        raise ModelError(f"{name} has no chat template. Pick an instruction-tuned model.")
    kind = config.get("model_type")
    if config.get("is_encoder_decoder") or not (kind in ("llama", "granite", "smollm3") or _is_causal(kind)):
        raise ModelError(f"Avatar cannot run {name}, a {kind} model. Pick another, or {ELSEWHERE}")


def _is_causal(kind: str | None) -> bool:
    from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES

    return kind in MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
