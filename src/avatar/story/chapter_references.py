"""The chapters that a question speaks of."""

import re

from avatar.story.view import View
from avatar.text.numerals import LAST, NUMERAL, read_numeral

_CHAPTER = r"(?:chapters?|chap\.|ch\.?|kapiteln?|chapitres?|cap[ií]tulos?|глав[аеуы])"
_RELATIVE = "this|current|next|previous|latest"
_JOIN = r"\s*(?:(?P<to>-|–|~|to|through|bis|à|al?)|,? ?(?:and|&|und|et|y|и)|,)\s*"
_AFTER = re.compile(rf"(?i)\b{_CHAPTER}\s*(?!I (?:have|had|just|am|was|read|finished)\b)(?P<first>{NUMERAL})")
_MORE = re.compile(rf"(?i){_JOIN}(?:{_CHAPTER}\s*)?(?!I\b(?!$|[.?]))(?P<number>{NUMERAL})")
_BEFORE = re.compile(rf"(?i)\b(?P<which>{_RELATIVE}|{NUMERAL})(?: (?P<count>{NUMERAL}))? {_CHAPTER}(?!\w)")
_SIGN = re.compile(r"(\d{1,5})(?:\s*[~〜–-]\s*(\d{1,5}))?\s*(?:장|章|回|화|話)")


def chapters_in(view: View, question: str) -> list[int]:
    """Their positions, in order, whether or not they have been read or even exist."""
    found: set[int] = set()
    for first in _AFTER.finditer(question):
        found.add(last := _position(view, first["first"]))
        place = first.end()
        while more := _MORE.match(question, place):
            number, place = _position(view, more["number"]), more.end()
            found |= {*range(last, number), number} if more["to"] else {number}
            last = number
    for sign in _SIGN.finditer(question):
        found |= {*range(_position(view, sign[1]), _position(view, sign[2] or sign[1]) + 1)}
    if re.search(r"(?i)\bchapter (?:that )?I(?: have|['’]ve)?(?: just)? (?:read|finished)", question):
        found.add(max(1, view.position))
    for each in () if found else _BEFORE.finditer(question):
        which, count = each["which"].lower(), max(1, read_numeral(each["count"] or "1")[0])
        if which in ("this", "current", "next"):
            start = max(1, view.last_begun + (which == "next"))
            found |= {*range(start, start + count)}
        elif which in ("previous", "latest", "last"):
            found |= {max(1, view.position - back) for back in range(count)}
        elif which == "first" or re.search("(?:st|nd|rd|th)$", which):
            found |= {_position(view, which) + more for more in range(count)}
    return sorted(found)


def _position(view: View, numeral: str) -> int:
    """The chapter that prints this number, if only one does: a prologue puts the two out of step."""
    if (number := read_numeral(numeral)[0]) == LAST:
        return max(1, view.position)
    printed = ((each.chapter, _AFTER.match(each.title)) for each in view.story.chapters)
    fitting = [position for position, found in printed if found and read_numeral(found["first"])[0] == number]
    return fitting[0] if len(fitting) == 1 else number
