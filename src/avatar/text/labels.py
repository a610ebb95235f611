"""The few words of Avatar's own that stand among a book's, in the book's language."""

import tomllib
from pathlib import Path

_LABELS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def label_in(language: str, label: str, chapter: int = 0) -> str:
    return _LABELS.get(language, _LABELS["en"])[label].format(chapter=chapter)
