"""Reads the fixed lists of labels."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from avatar.text.prose import any_of


@dataclass(frozen=True)
class Label:
    name: str
    like: str
    cues: re.Pattern[str]
    least: int


@cache
def labels(kind: str) -> list[Label]:
    table = tomllib.loads((Path(__file__).parent / "qualities.toml").read_text("utf-8"))[kind]
    return [
        Label(name, entry.get("like", ""), any_of(entry["words"]), entry.get("least", 1))
        for name, entry in table.items()
    ]
