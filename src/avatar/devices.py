"""Chooses a GPU only where a model fits and the device works."""

import os
import platform
import shutil
from functools import cache

from avatar.console import note
from avatar.settings import environment

SPARE = 1_000_000_000  # bytes, for attention and working memory
DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA's, AMD's, and any under WSL


def chosen_device() -> str | None:
    return environment().device or None


def is_apple_silicon() -> bool:
    return (platform.system(), platform.machine()) == ("Darwin", "arm64")


@cache
def device_for(size: int) -> str:
    """For weights of so many bytes."""
    if chosen := chosen_device():
        return chosen
    if not (is_apple_silicon() or shutil.which("nvidia-smi") or any(map(os.path.exists, DRIVERS))):
        return "cpu"  # without asking torch, which takes seconds to import
    import torch

    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    if device == "cpu":
        return device
    try:
        free = torch.cuda.mem_get_info()[0] if device == "cuda" else torch.mps.recommended_max_memory()
        if free >= 1.15 * size + SPARE:
            square = torch.ones(8, 8, device=device)
            (square @ square).cpu()  # an old card fails here
            return device
        fault = f"it has {free / 1e9:.1f} GB free, and the model needs {(1.15 * size + SPARE) / 1e9:.1f}"
    except (RuntimeError, AssertionError) as error:
        fault = str(error).strip().partition("\n")[0]
    say_not_used(device, fault)
    return "cpu"


def say_not_used(device: str, fault: str) -> None:
    note(f"The GPU ({device}) is not used: {fault.rstrip('.')}. The CPU is. AVATAR_DEVICE overrides this.")
