"""A SOUL.md that Hermes Agent loads whole. One suspect phrase would make it refuse the file."""

import re
import tomllib
import unicodedata
from pathlib import Path

from avatar.console import printable, warn
from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import Profile
from avatar.story.soul import write_soul
from avatar.story.view import View
from avatar.templates import render

LIMIT = 20_000  # characters; Hermes cuts the middle out of a longer file
GAP = r"[^.!?\n]{0,120}"

_PHRASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["suspect"]
_SUSPECT = re.compile("|".join(phrase.replace(" ... ", GAP) for phrase in _PHRASES), re.IGNORECASE)


def hermes_soul(view: View, profile: Profile) -> str:
    if phrase := _suspect(_visible(profile.name)):
        raise AvatarError(
            f"Hermes would refuse a SOUL.md with {phrase!r} in it, and that is in the character's name. "
            f"Rename them: see `avatar cast {profile.book} --correct`."
        )
    draft = render(__file__, "hermes", soul=write_soul(view, profile))
    lines = []
    for line in _visible(draft).split("\n"):
        if phrase := _suspect(line):
            warn(f"Left out a line, as Hermes may refuse a file with {phrase!r} in it: {line[:80]}")
        else:
            lines.append(line)
    while sum(len(line) + 1 for line in lines) > LIMIT:
        lines.remove(longest := max(lines, key=len))
        warn(f"Left out a line, to keep within the {LIMIT:,} characters that Hermes reads: {longest[:80]}")
    return "\n".join(lines) + "\n"


def _visible(text: str) -> str:
    """Without control characters, zero-width characters and marks of direction."""
    return "".join(each for each in printable(text) if unicodedata.category(each) != "Cf")


def _suspect(line: str) -> str | None:
    found = _SUSPECT.search(" ".join(unicodedata.normalize("NFKC", line).split()))
    return found[0] if found else None
