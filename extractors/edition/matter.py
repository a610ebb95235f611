"""The words by which books name what surrounds the story."""

import re

from avatar.extractors.edition.language import matter_names, matter_words
from avatar.extractors.edition.layout import Layout
from avatar.text.numerals import NUMERAL


def _named(names: str, *kinds: str) -> re.Pattern[str]:
    """`kinds` adds what other languages call it."""
    names += f"|{matter_names(*kinds)}" if kinds else ""
    return re.compile(rf"(?:(?:the|an?) )?(?:{names})", re.IGNORECASE)


_MAKER = r"(?:original )?(?:author|editor|translator|publisher|transcriber)['’]?s?['’]?"
_KIND = r"(?:original|general|biographical|bibliographical|prefatory|introductory|explanatory)"
CONTENTS = _named(
    r"(?:table of |list of )?(?:contents|chapters)(?:\W*(?:page|chap\w*|of vol.*))*\W*$", "contents"
)
FRONT = _named(
    rf"(?:{_MAKER} |{_KIND} )?(?:preface|foreword|introduction|dedication|advertisement|notice"
    r"|notes?|extracts)"
    r"(?:$|\W*[.:—–-]| (?:to|of|by|on|for)\b)"
    r"|(?:(?:list of )?(?:illustrations|plates|characters)|epigraph|explanatory|imprint)\W*$"
    r"|dramatis person|(?:\w+ )?to the reader|dedicatory|acknowledge?ments?\b|about the author|copyright\b",
    "front",
)
NOTES = _named(
    rf"(?:{_KIND} )?(?:(?:foot|end)-?notes?|notes)\W*$|notes? (?:to|on) (?:chap|the text)", "notes"
)
CERTAIN_NOTES = _named(r"foot-?notes?\W*$|(?:original )?transcriber\S* ")
BACK = _named(
    r"appendi(?:x|ces)\b|(?:glossary|index|errata|addendum|bibliography|advertisements|colophon)\W*$"
    rf"|{_MAKER} (?:note|comment|correction|amendment|change)|typographical errors|e-?text editor"
    r"|acknowledge?ments?\b"
    r"|about the author|(?:\w+ ){0,3}by the same author|(?:other |new )?(?:books|works|novels) by\b"
    r"|also by\b|about the publisher|(?:uncopyright|newsletter)\W*$",
    "back",
)
_ALONE_OR_TITLED = r"(?:$|\W*[.:—–-]|(?-i: [A-Z]))"
_PROLOGUE = "prologue|prelude|induction|proem"
PROLOGUE = _named(rf"(?:{_PROLOGUE}){_ALONE_OR_TITLED}", "prologue")
INTRODUCTION = _named(r"(?:introduction|introductory|foreword|preface)(?:$|\W*[.:—–-]| by\b)", "front")
AFTERWORD = _named(rf"afterword{_ALONE_OR_TITLED}|afterword by\b")
FRAME = _named(
    rf"(?:first |second )?(?:{_PROLOGUE}|interlude|epilogue|finale|conclusion|postscript|afterword"
    rf"|l['’]envo[iy]|intermission|(?:side[ -]?story|extra|bonus|special|omake)(?: story| chapter)?"
    rf"(?: #?\d+)?(?<!special)(?<!extra)(?<!bonus)){_ALONE_OR_TITLED}|(?:extra|bonus|special) ?[:–—-]",
    "prologue",
    "frame",
)
THE_END = _named(r"(?:end|finis|fin)(?:$|[.!])", "end")
_PART = r"(?:vol\.?|volume|book|part)"
END_OF_PART = _named(rf"end of (?:the )?(?:{NUMERAL} {_PART}|{_PART} (?:the )?{NUMERAL})\W*$")
BOOK_TRADE = re.compile(
    r"[$£] ?\d|\b\d+s\. ?(?:\d+d\.|net)|\b(?:\d\dmo|8vo|4to|cloth|postpaid|publishers)\b"
    rf"|\b(?:{matter_words('trade')})\b",
    re.IGNORECASE,
)
IN_OTHER_LANGUAGES = re.compile(matter_names("back", "notes", "contents"), re.IGNORECASE)
LONGEST_NAME = 100


def is_named(layout: Layout, index: int, *names: re.Pattern[str]) -> bool:
    """Whether a paragraph is a heading that bears one of these names."""
    text = layout.texts[index]
    if len(text) > LONGEST_NAME:
        return False
    is_heading = layout.is_title[index] or text.isupper() or (layout.stands_out(index) and len(text) < 40)
    if not is_heading and not (text.endswith(":") and text.count(" ") < 3):
        return False
    line = layout.line(index).strip("[]()—- ")
    return any(name.match(line) for name in names) and not layout.is_book_title(index)


def is_matter(layout: Layout, index: int) -> bool:
    return is_named(layout, index, FRONT, NOTES, BACK, CONTENTS)


def is_advertisement(layout: Layout, index: int) -> bool:
    """Whether the title here heads prices and bindings."""
    lines = [text for text in layout.texts[index : index + 8] if len(text) < 300]
    return len({term.lower() for text in lines for term in BOOK_TRADE.findall(text)}) > 1
