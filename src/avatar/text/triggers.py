"""The situations and responses that if-then rules are made of."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from avatar.text.prose import any_of


@dataclass(frozen=True)
class Trigger:
    when: str
    urgency: int
    like: str
    words: tuple[str, ...]
    cues: re.Pattern[str]
    actions: tuple[str, ...]


@dataclass(frozen=True)
class Action:
    do: str
    described: str
    cues: re.Pattern[str]
    needs_cue: bool


_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

TRIGGERS = {
    key: Trigger(
        entry["when"],
        entry["urgency"],
        entry["like"],
        tuple(entry["words"].split(", ")),
        any_of(entry["words"]),
        tuple(entry["actions"]),
    )
    for key, entry in _LISTS["triggers"].items()
}
ACTIONS = {
    key: Action(entry["do"], entry["as"], any_of(entry["words"]), entry.get("required", False))
    for key, entry in _LISTS["actions"].items()
}
