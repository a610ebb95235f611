"""Finds a model's files: in a folder, in the Hugging Face cache, or by an announced download."""

import os
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from avatar.console import note, stderr
from avatar.files import replace_file
from avatar.schemas.errors import ModelError

# Weights come as safetensors only, since the other formats are pickles.
WEIGHTS = "*.safetensors"
WANTED = ["*.json", WEIGHTS, "*.txt", "*.model", "*.jinja"]
UNWANTED = ["onnx/*", "openvino/*", "runs/*", "trainer_state.json"]


def cache_folder() -> Path:
    """Where Avatar keeps what all workspaces share, such as converted models."""
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("AVATAR_CACHE") or shared / "avatar")


def weights_size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*.safetensors"))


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
    check(_download(name, [each for each in WANTED if each != WEIGHTS]))
    folder = _download(name, WANTED)
    replace_file(receipt, str(folder))
    return folder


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
