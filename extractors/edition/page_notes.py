"""Removes the footnotes of a printed page, and their marks in the text above."""

import re

from avatar.extractors.edition.omissions import Omissions

NOTE = re.compile(r" *(\d{1,3}|[*†‡]{1,2}|[⁰¹²³⁴-⁹]{1,3})[.)]? *[“\"‘]?[^\W\d_a-z]")
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_NOTES = 30


def without_footnotes(page: list[str], dropped: Omissions) -> list[str]:
    """A note stands at the foot, below a gap, and opens with a mark that clings to a word above it."""
    starts = [
        (place, note[1])
        for place in range(max(2, len(page) // 2), len(page))
        if (note := NOTE.match(page[place]))
    ][-MOST_NOTES:]
    for place, mark in starts:
        above, notes = "\n".join(page[:place]), page[place:]
        blocks = re.split(r"\n\s*\n", "\n".join(notes).strip("\n"))
        is_apart = not any(map(str.isalnum, page[place - 1]))
        if is_apart and all(map(NOTE.match, blocks)) and _reference(mark).search(above):
            for each in (label for below, label in starts if below >= place):
                above = _reference(each).sub("", above, count=1)
            dropped.note("footnotes", " ".join(notes))
            return re.sub(r"\n *[_—-]{4,} *$", "", above.rstrip()).rstrip().split("\n")
    return page


def _reference(mark: str) -> re.Pattern[str]:
    after_a_word = r"(?<=[^\W\d_]{2})|(?<=[^\s\d][.,;:!?”’\"])(?: (?=\S+(?: [A-Z“]|$)))?"
    either = f"{re.escape(mark)}|{re.escape(mark.translate(SUPERSCRIPTS))}"
    return re.compile(rf"(?m)(?:{after_a_word})(?:{either})(?![\w*†‡])")
