"""Avatar's own words to the user."""

import tomllib
from pathlib import Path

from avatar.text.language import ENGLISH

NOTICES: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def notices_in(language: str) -> dict[str, str]:
    return NOTICES.get(language, NOTICES[ENGLISH])
