"""Pairs the quotation marks of one paragraph.

A mark's neighbours say whether it opens or closes, never its shape, so straight and curly marks read alike.
"""

import re
from dataclasses import dataclass
from typing import Literal

from avatar.extractors.dialogue.lexicon import SPEECH_VERBS

Style = Literal["double", "single", "dash"]
Role = Literal["opens", "closes", "may open", "may close", "either"]

DOUBLES = '"“”„«»'
SINGLES = "'‘’`‹›"
MARK = re.compile(f"[{DOUBLES}{SINGLES}]")
SKIPPED = DOUBLES + SINGLES + "_"
DASHES = "—–―-"
LEADING_DASH = re.compile(r"(?:[—–―]|--)\s?(?=[^\s—–―-])")
ELISION = re.compile(r"(?i)(?:tis|twas|twere|twill|twould|tain|em|ee|un|im|ere|ud|n|bout|cause|\d\d)\b")
OPENING = {
    "double": re.compile(rf"(?:^|[,:.]\s)_?[{DOUBLES}][\s_{SINGLES}]*\w"),
    "single": re.compile(rf"(?:^|[,:.]\s)_?[{SINGLES}][_{DOUBLES}{SINGLES}]*[A-Z]"),
}
_VERB = "|".join(sorted(verb for verb in SPEECH_VERBS if verb.endswith(("ed", "aid", "says", "ried"))))
_SUBJECT = r"(?:he|she|they|I|(?:the|his|her|an?)(?:\s\w+){1,3}|(?:M[a-z]{1,2}\.?\s)?[A-Z]\w+(?:\s[A-Z]\w+)?)"
DASH_TAG = re.compile(rf"(?<=[,?!.—-])\s(?:(?:{_VERB})\s{_SUBJECT}|{_SUBJECT}\s(?:{_VERB}|went\son))\b")
DASH_TAG_END = re.compile(r"(?<!Mr)(?<!Mrs)(?<!Dr)[.:]\s|,\s(?!\w+(?:ing|ly)\b|who\b|as\b|with\b)")


@dataclass(frozen=True, slots=True)
class Quoted:
    start: int
    end: int
    opened: bool = True
    closed: bool = True


def style_of(body: str) -> list[Style]:
    """The style of the paragraph's first quotation, if it has one."""
    if LEADING_DASH.match(body):
        return ["dash"]
    double, single = OPENING["double"].search(body), OPENING["single"].search(body)
    if double and (not single or double.start() <= single.start()):
        return ["double"]
    return ["single"] if single else []


def find_quoted(body: str, style: Style) -> list[Quoted]:
    """The outermost quotations, without their marks."""
    if style == "dash":
        return _after_dash(body)
    outer = DOUBLES if style == "double" else SINGLES
    places = (mark.start() for mark in MARK.finditer(body))
    marks = [(at, body[at] in outer, role) for at in places if (role := _role(body, at))]
    spans: list[Quoted] = []
    start: int | None = None
    fallback: int | None = None  # an apostrophe that closes the quotation if nothing better does
    inner_open, depth = False, 0
    for at, is_outer, role in marks:
        if not is_outer:
            inner_open = role == "opens" or (inner_open and role != "closes")
        elif start is None:
            if role in ("opens", "either"):
                start, fallback, inner_open, depth = at + 1, None, False, 0
            elif role == "closes" and not spans and (style == "double" or not body[at - 1].isalnum()):
                spans.append(Quoted(0, at, opened=False))
        elif role == "opens" and inner_open:
            depth += 1
        elif role == "opens" and (fallback or style == "double" or body[at + 1].isupper()):
            spans.append(Quoted(start, fallback or at))
            start, fallback = at + 1, None
        elif role == "may close":
            fallback = fallback or at
        elif role in ("closes", "either") and depth:
            depth -= 1
        elif role in ("closes", "either"):
            spans.append(Quoted(start, at))
            start = None
    if start is not None:
        spans.append(
            Quoted(start, fallback) if fallback and start > 2 else Quoted(start, len(body), closed=False)
        )
    return spans


def _role(body: str, at: int) -> Role | None:
    """What the mark can do; None for an apostrophe."""
    before = body[max(0, at - 4) : at].rstrip(SKIPPED)[-1:] or " "
    after = body[at + 1 : at + 5].lstrip(SKIPPED)[:1] or " "
    single = body[at] in SINGLES
    free_before = before.isspace() or before in "([" + DASHES
    if single and before.isalnum():
        return None if after.isalnum() else "may close"
    if single and at and body[at - 1] in SINGLES and after.isalpha():
        return None  # the second mark of ‘’Tis
    if free_before and (after.isalnum() or after in "(["):
        elided = single and at > 0 and ELISION.match(body, at + 1) and body[at - 1] not in DOUBLES
        if elided and (after.islower() or body[max(0, at - 2)] != ","):
            return "may open"
        return "either" if before in DASHES and not single else "opens"
    if free_before and not (before in DASHES and after.isspace()):
        return "either"
    return "either" if after.isalnum() else "closes"


def _after_dash(body: str) -> list[Quoted]:
    """A dash opens the speech and nothing closes it, so cut the tag out by its wording."""
    dash = LEADING_DASH.match(body)
    if not dash:
        return []
    tag = DASH_TAG.search(body, dash.end())
    if not tag:
        return [Quoted(dash.end(), len(body))]
    spans = [Quoted(dash.end(), tag.start())]
    if tag_end := DASH_TAG_END.search(body, tag.end()):
        rest = body[tag_end.end() :]
        if not re.match(r"(?:He|She|Then\s(?:he|she))\s\w+ed\b", rest):
            spans.append(Quoted(tag_end.end(), len(body)))
    return spans
