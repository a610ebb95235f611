"""Markdown's headings, given the space above them that their level has in HTML."""

import re

from avatar.extractors.edition.headings import is_title
from avatar.extractors.edition.source import SPACE_ABOVE

HEADING = re.compile(r"(?m)^(#{1,6}) +[^\s#].{0,200}$|(?<![^\n]\n)^(\S.{0,200})\n(={3,}|-{3,}) *$")


def space_headings(text: str) -> str:
    headings = [found for found in HEADING.finditer(text) if _level(found)]
    if len(headings) < 2:
        return text
    pieces, position = [], 0
    for found in headings:
        above = text[position : found.start()].strip("\n")
        space = "\n" * (SPACE_ABOVE[f"h{_level(found)}"] + 1)
        pieces += ["\n\n" + above if above else "", space, found[2] or found[0]]
        position = found.end()
    return "".join(pieces) + "\n\n" + text[position:].lstrip("\n")


def _level(found: re.Match[str]) -> int:
    return len(found[1]) if found[1] else is_title(found[2]) * (1 if found[3][0] == "=" else 2)
