"""Finds a checkpoint, and refuses one that cannot run before its weights are downloaded."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from avatar.hub import model_folder
from avatar.schemas.errors import ModelError

ELSEWHERE = "run it in Ollama or llama.cpp and use --llm openai:MODEL."


def checkpoint_folder(name: str) -> Path:
    return model_folder(name, partial(_check, name))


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
