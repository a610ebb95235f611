"""The words by which books name what surrounds the story."""

import re

from avatar.extractors.edition.layout import Layout


def _named(names: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:the|an?) )?(?:{names})", re.IGNORECASE)


_WHOSE = r"(?:(?:author|editor|translator|publisher|transcriber)['’]?s?['’]? |original |biographical ){0,2}"
_OWN_END = r"(?:$|[.:—–-]| (?:to|of|by|on|from|for)\b)"
CONTENTS = _named(
    r"(?:table of |list of )?(?:contents?|chapters|stories)(?:\W*(?:page|chap.*|of vol.*))?\W*$"
)
FRONT = _named(
    rf"{_WHOSE}(?:preface|foreword|introduction|dedication|advertisement|acknowledge?ments?|notice|epigraph"
    rf"|(?:(?:prefatory|introductory|bibliographical) )?notes?|explanatory|extracts){_OWN_END}"
    r"|(?:list of )?(?:illustrations|plates|characters)\W*(?:page)?$|dramatis person|to the reader"
    r"|by the same author|about the author|copyright\b"
)
BACK = _named(
    rf"{_WHOSE}(?:(?:foot|end)-?notes?|notes|appendix(?: \w+)?|glossary|index|errata|addendum|bibliography"
    r"|advertisements|acknowledge?ments?|colophon)\W*$|(?:original )?transcriber|typographical errors"
    r"|about the author|(?:\w+ ){0,3}by the same author|(?:other |new )?(?:books|works|novels) by\b"
)
FRAME = _named(
    r"(?:(?:first|second) )?(?:prologue|prelude|induction|proem|epilogue|interlude|finale|conclusion"
    r"|postscript|afterword|l['’]envo[iy])(?:$|\W*[.:—–-]|(?-i: [A-Z]))"
)
THE_END = re.compile(r"(?:the end|finis|fin)(?:$|[.!])", re.IGNORECASE)
END_OF_PART = re.compile(r"(?:the )?end of (?:the )?(?:[\w-]+ )?(?:vol|volume|book|part)\b.{0,20}$", re.I)
LONGEST_NAME = 100


def is_named(layout: Layout, index: int, names: re.Pattern[str]) -> bool:
    if not layout.is_title[index] and (len(layout.texts[index]) > 40 or not layout.stands_out(index)):
        return names is CONTENTS and layout.texts[index].lower() == "contents:"
    return len(layout.texts[index]) <= LONGEST_NAME and bool(names.match(layout.line(index).strip("[]()—- ")))


def story_end(layout: Layout, body: int, end: int, is_last: bool) -> int:
    """Where a chapter's text stops: before "THE END", notes and ornaments."""
    for index in range(body + 1, end):
        text = layout.texts[index]
        if len(text) > LONGEST_NAME:
            continue
        closes = is_named(layout, index, THE_END) or is_named(layout, index, BACK)
        closes = closes or bool(END_OF_PART.match(layout.line(index)))
        if closes and (is_last or layout.prose(index, end) < min(1500, layout.prose(body, index))):
            end = index
            break
    while end > body + 1 and not any(map(str.isalnum, layout.texts[end - 1])):
        end -= 1
    return end
