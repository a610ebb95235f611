"""Finds a model's files: in a folder, in the Hugging Face cache, or by an announced download."""

import json
import os
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from avatar.console import note, stderr
from avatar.files import replace_file
from avatar.schemas.errors import ModelError
from avatar.settings import environment

# Weights come as safetensors only, since the other formats are pickles.
WEIGHTS = "*.safetensors"
WANTED = ["*.json", WEIGHTS, "*.txt", "*.model", "*.jinja"]
REPEATED = "consolidated*"  # the same weights again, in Mistral's own layout
UNWANTED = ["onnx/*", "openvino/*", "original/*", "runs/*", "trainer_state.json", REPEATED]
VOCABULARIES = ["tokenizer.json", "tokenizer.model", "vocab.json", "vocab.txt", "spm.model"]


def cache_folder() -> Path:
    """Where Avatar keeps what all workspaces share, such as converted models."""
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(environment().cache or shared / "avatar")


def weights_size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob(WEIGHTS) if not path.match(REPEATED))


def model_folder(name: str, check: Callable[[Path], None] = lambda _: None) -> Path:
    """`check` is shown the model's small files, and may refuse it before its weights are fetched."""
    if Path(name).expanduser().is_dir():
        check(folder := Path(name).expanduser().resolve())
        return folder
    # Written after the download, because the hub's cache does not tell whole from interrupted.
    receipt = cache_folder() / "downloads" / name.replace("/", "--")
    if receipt.is_file() and (folder := Path(receipt.read_text("utf-8"))).is_dir():
        check(folder)
        return folder
    if cached := _whole_in_cache(name):
        check(folder := cached)
    else:
        check(_download(name, [each for each in WANTED if each != WEIGHTS]))
        folder = _download(name, WANTED)
    replace_file(receipt, str(folder))
    return folder


def _whole_in_cache(name: str) -> Path | None:
    """A model that another program has fetched, if it has all that loading needs."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        config = try_to_load_from_cache(name, "config.json")
        return Path(config).parent if isinstance(config, str) and _is_whole(Path(config).parent) else None
    except (HFValidationError, OSError, ValueError, KeyError):
        return None


def _is_whole(folder: Path) -> bool:
    index, modules = folder / "model.safetensors.index.json", folder / "modules.json"
    needed = {"model.safetensors"}
    if index.exists():
        needed = set(json.loads(index.read_bytes())["weight_map"].values())
    if modules.exists():  # of sentence-transformers, which keeps nothing for normalising
        parts = [each for each in json.loads(modules.read_bytes()) if "Normalize" not in each["type"]]
        needed |= {f"{each['path']}/config.json" for each in parts if each["path"]}
    elif "For" in str(json.loads((folder / "config.json").read_bytes())["architectures"]):
        needed.add("tokenizer_config.json")
    else:  # an encoder with no head, whose pooling may not have been fetched
        return False
    has_vocabulary = any((folder / file).exists() for file in VOCABULARIES)
    return has_vocabulary and all((folder / file).exists() for file in needed)


def _download(name: str, wanted: list[str]) -> Path:
    import huggingface_hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not stderr.is_terminal:
        disable_progress_bars()
    try:
        if WEIGHTS in wanted and not huggingface_hub.is_offline_mode():
            _announce(name)
        folder = huggingface_hub.snapshot_download(name, allow_patterns=wanted, ignore_patterns=UNWANTED)
    except Exception as error:  # the hub's client raises its own, httpx's and the OS's errors
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"Could not get the model {name} from huggingface.co ({cause}). "
            "Check the name and your connection, or give a folder that holds the model."
        ) from error
    return Path(folder)


def _announce(name: str) -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, list_repo_files, try_to_load_from_cache

    weights = [
        file
        for file in list_repo_files(name)
        if file.endswith(".safetensors") and not any(fnmatch(file, pattern) for pattern in UNWANTED)
    ]
    if not weights:
        raise FileNotFoundError("it has no safetensors weights")
    missing = [file for file in weights if not isinstance(try_to_load_from_cache(name, file), str)]
    if size := sum(get_hf_file_metadata(hf_hub_url(name, file)).size or 0 for file in missing):
        amount = f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
        note(f"Downloading {name} ({amount}) from huggingface.co. This happens once.")
