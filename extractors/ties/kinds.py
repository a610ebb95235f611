"""The kinds of tie, and the words for them."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from avatar.schemas.story import Evidence


@dataclass(frozen=True)
class Kind:
    group: str
    converse: str
    words: tuple[str, ...]

    def word(self, gender: str) -> str:
        return self.words[("female", "male", "unknown").index(gender)]


@dataclass(frozen=True)
class Vote:
    """Some ground for taking `who` to be the `kind` of `whom`. Both are ids."""

    who: str
    kind: str
    whom: str
    weight: float
    chapter: int
    evidence: Evidence


KINDS = {
    name: Kind(entry["group"], entry.get("converse", name), tuple(entry["words"].split()))
    for name, entry in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}
KIND_OF = {word: name for name, kind in KINDS.items() if kind.group != "identity" for word in kind.words}
GENDER_OF = {
    word: gender
    for kind in KINDS.values()
    if kind.group == "family" and kind.words[0] != kind.words[1]
    for word, gender in zip(kind.words, ("female", "male"), strict=False)
} | {"mamma": "female", "mama": "female", "papa": "male"}
