"""Finds the speech of a play or script, where a label names the speaker."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from avatar.extractors.dialogue.marks import Quoted

LEAST_SHARE = 0.3  # of the paragraphs

_WORD = r"[^\W\d_][\w'’-]*"
_NAME = rf"[_*]*(?P<name>(?:(?i:mrs?|ms|dr|st)\. )?{_WORD}(?: {_WORD}){{0,3}})[_*]*"
_ASIDE = r"[\[(][^\])]{0,300}[\])]"
_LABEL = re.compile(rf"{_NAME}(?: ?{_ASIDE})?(?P<mark>[:.]|(?=\n))[_*]*\s+(?=\S)")
_DIRECTION = re.compile(rf"_?{_ASIDE}_?")


def find_labels(bodies: Sequence[str]) -> dict[int, re.Match[str]]:
    """The label of each paragraph that has one. Empty unless the text is a script."""
    found = {
        index: label
        for index, body in enumerate(bodies)
        if (label := _LABEL.match(body)) and label["name"][0].isupper()
        # "Yes. I will" is no label, so a full stop needs capitals.
        if label["name"].isupper() or (label["mark"] == ":" and label["name"].istitle())
    }
    counts = Counter(label["name"] for label in found.values())
    returning = [count for count in counts.values() if count > 1]
    return found if len(returning) > 1 and sum(returning) >= LEAST_SHARE * len(bodies) else {}


def after_label(body: str, label: re.Match[str]) -> Iterator[Quoted]:
    """What is spoken, between the stage directions."""
    start = label.end()
    for direction in _DIRECTION.finditer(body, start):
        yield Quoted(start, direction.start())
        start = direction.end()
    yield Quoted(start, len(body))
