"""Finds speech by the marks that the table of conventions gives. English has its own rules, in quotes.py."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from avatar.extractors.dialogue.quotes import LONGEST_INSERT, Quote, TokenParagraph
from avatar.text.conventions import Conventions
from avatar.text.prose import count_words, trimmed

LONGEST_PHRASE = 5  # words
RARE_MARKS = "‘’ '' ‹› ›‹ ‚‘ 〈〉 []"  # hold thoughts and titles, unless the book has no others

_DASH = r"(?:[—–―─]+|-{2,}|(?<!\S)-(?!\w)|^-)"
_OPENING_DASH = re.compile(rf"[«»]? ?{_DASH} ?")
_STOPS = ".,!?…:;。，、！？：；—–―-~"
# What opens a tag, and what closes it. Russian has dashes inside its sentences too.
_TAG_EDGES = {
    "dash": (rf" ?{_DASH} ?(?=[^\W\d_])", rf"{_DASH}[.,:;]*"),
    "stop and dash": (rf"(?<=[.,!?…]) ?{_DASH} ?(?=\w)", rf"(?<=[.,!?…:;]) ?{_DASH}"),
}
_END_OF_CLAUSE = r"[,;:]|(?<!\bM)(?<!\bMr)(?<!\bMrs)\."


class _Quoted(NamedTuple):
    start: int
    end: int
    closer: str = ""  # the mark that is still awaited at the paragraph's end


def find_speech(
    text: str, paragraphs: list[TokenParagraph], conventions: Conventions
) -> tuple[list[list[Quote]], Counter[str]]:
    """Each speech as the pieces that its tags leave, and a count of the quotations that are not speech."""
    bodies = [text[each.start : each.end] for each in paragraphs]
    pairs = _pairs(bodies, conventions)
    dashed = sum(bool(_OPENING_DASH.match(body)) for body in bodies)
    has_dashes = conventions.dash or dashed > sum(any(mark in body for mark in pairs) for body in bodies)
    speeches, dropped, awaited = [], Counter[str](), ""
    for index, (paragraph, body) in enumerate(zip(paragraphs, bodies, strict=True)):
        dash = _OPENING_DASH.match(body) if has_dashes else None
        if dash:
            spans = list(_quoted(body, pairs, dash.end(), "".join(pairs.values()), in_dashes=True))
        elif awaited and body[0] not in pairs and _closes_soon(bodies, paragraphs, index, awaited, pairs):
            spans = list(_quoted(body, pairs, 0, awaited))
        elif body[0] == "»" and "»" not in pairs:  # French and Spanish go on with a speech so
            spans = list(_quoted(body, pairs, 1, "»"))
        else:
            spans = list(_quoted(body, pairs))
        awaited = spans[-1].closer if spans and not dash else ""
        for span in spans:
            if not (dash and span is spans[0]) and _is_phrase(body, span, conventions):
                dropped["quoted title or phrase"] += 1
                continue
            tag = conventions.tag or ("dash" if dash and conventions.dash else "")
            pieces = [trimmed(body, *each) for each in _without_tags(body, span, tag)]
            quotes = [
                Quote(paragraph.start + start, paragraph.start + end, index, bool(awaited))
                for start, end in pieces
                if any(map(str.isalnum, body[start:end]))
            ]
            speeches += [quotes] if quotes else []
            dropped["quotation without words"] += not quotes
    return speeches, +dropped


def _pairs(bodies: list[str], conventions: Conventions) -> dict[str, str]:
    """The closers of each opening mark. Of »« and «», the book's way is that whose mark comes first."""
    usual, rare = conventions.quotes.split(), RARE_MARKS.split()
    opener = re.compile(f"[{''.join(pair[0] for pair in usual)}]")
    firsts = Counter(found[0] for body in bodies if (found := opener.search(body)))
    leading = Counter(body[0] for body in bodies)
    usual += [pair for pair in rare if leading[pair[0]] > firsts.total()]
    pairs: dict[str, str] = {}
    for opening, closing in ((pair[0], pair[1]) for pair in usual):
        is_backwards = opening != closing and closing + opening in usual and firsts[closing] > firsts[opening]
        if not is_backwards and (opening not in "»”" or firsts[opening] > firsts.total() / 4):
            pairs[opening] = pairs.get(opening, "") + closing + '"' * (opening in "“„")
    return pairs


def _quoted(
    body: str, pairs: dict[str, str], start: int = 0, closers: str = "", *, in_dashes: bool = False
) -> Iterator[_Quoted]:
    """The outermost quotations. With `closers`, one is already open at `start`."""
    inner: list[str] = []
    for found in re.compile(f"[{re.escape(''.join([*pairs, *pairs.values()]))}]").finditer(body, start):
        mark, at = found[0], found.start()
        if mark in "’'" and body[at - 1 : at].isalpha() and body[at + 1 : at + 2].isalpha():
            continue
        if inner and mark in inner[-1]:
            inner.pop()
        elif mark in closers and not (in_dashes and mark in pairs):
            yield _Quoted(start, at)
            closers, in_dashes = "", False
        elif mark in pairs and closers:
            inner.append(pairs[mark])
        elif mark in pairs:
            start, closers = at + 1, pairs[mark]
    if closers:
        yield _Quoted(start, len(body), closers)


def _closes_soon(
    bodies: list[str], paragraphs: list[TokenParagraph], index: int, closers: str, pairs: dict[str, str]
) -> bool:
    """Whether a speech that was left open ends in one of the next paragraphs, with no new opening mark."""
    for at in range(index, min(index + LONGEST_INSERT, len(bodies))):
        if paragraphs[at].chapter != paragraphs[index - 1].chapter or _OPENING_DASH.match(bodies[at]):
            return False
        if mark := next((each for each in bodies[at] if each in closers or each in pairs), None):
            return mark not in pairs or bodies[at].count(mark) == 1 == bodies[at].endswith(mark)
    return False


def _is_phrase(body: str, span: _Quoted, conventions: Conventions) -> bool:
    """Whether the quotation is part of the narrator's own sentence, as a title is."""
    inside, before = body[span.start : span.end].strip(), body[: max(0, span.start - 1)][-9:].rstrip()
    if not (before and inside) or before[-1] in _STOPS or inside[-1] in _STOPS:
        return False
    is_said = conventions.after_speech and re.compile(conventions.after_speech).match(body, span.end + 1)
    return not is_said and count_words(inside) <= LONGEST_PHRASE


def _without_tags(body: str, span: _Quoted, tag: str) -> Iterator[tuple[int, int]]:
    """Some languages put "said he" inside the marks."""
    opens, closes = map(re.compile, _TAG_EDGES.get(tag, (rf"(?<=[,!?….]) (?={tag})", _END_OF_CLAUSE)))
    start = span.start
    while tag and (opening := opens.search(body, start + 1, span.end)):
        yield start, opening.start()
        closing = closes.search(body, opening.end(), span.end)
        start = closing.end() if closing else span.end
    yield start, span.end
