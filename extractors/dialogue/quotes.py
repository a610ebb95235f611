"""Finds quoted speech, in whatever marks the book uses."""

import re
from bisect import insort
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from avatar.extractors.dialogue.lexicon import SPEECH_VERBS
from avatar.extractors.dialogue.marks import Quoted, Style, find_quoted, style_of
from avatar.schemas.book import Book

PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
LAST_WORD = re.compile(r"(\w+)[\s_]*$")
LONGEST_INSERT = 12  # unmarked paragraphs, such as a song, that one speech may hold
LONGEST_PHRASE = 7  # words
LEAST_LABELLED = 0.3  # of the paragraphs

_WORD = r"[^\W\d_][\w'’-]*"
_NAME = rf"[_*]*(?P<name>(?:(?i:mrs?|ms|dr|st)\. )?{_WORD}(?: {_WORD}){{0,3}})[_*]*"
_ASIDE = r"[\[(][^\])]{0,300}[\])]"
_LABEL = re.compile(rf"{_NAME}(?: ?{_ASIDE})?(?P<mark>[:.]|(?=\n))[_*]*\s+(?=\S)")
_DIRECTION = re.compile(rf"_?{_ASIDE}_?")
BRACKETS = {"[": "]", "【": "】", "<": ">", "〈": "〉", "《": "》", "{": "}"}
LEAST_TAGGED = 2
_VERB = "|".join(sorted({*SPEECH_VERBS, "sent", "thought", "echoed", "rang", "projected", "signed"}))
TAG_AFTER = re.compile(rf",? (?:[\w’'.]+ ){{0,4}}(?:{_VERB})\b")
TAG_BEFORE = re.compile(rf"\b(?:{_VERB})(?: \w+){{0,4}}[,:] $")
ENDS = tuple(",.?!…—~")


@dataclass(frozen=True, slots=True)
class TokenParagraph:
    chapter: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Quote:
    start: int
    end: int
    paragraph: int
    runs_on: bool  # left open, so the same speech goes on in the next paragraph
    label: tuple[int, int] | None = None  # the speaker's name, in a script


def split_paragraphs(book: Book) -> list[TokenParagraph]:
    return [
        TokenParagraph(chapter.chapter, *match.span())
        for chapter in book.chapters
        for match in PARAGRAPH.finditer(book.text, chapter.start, chapter.end)
    ]


def find_quotes(text: str, paragraphs: list[TokenParagraph]) -> tuple[list[Quote], Counter[str]]:
    """The spans of speech, and a count of the quotations that are not speech."""
    bodies = [text[paragraph.start : paragraph.end] for paragraph in paragraphs]
    labels = _find_labels(bodies)
    styles = _chapter_styles(bodies, paragraphs)
    found = [find_quoted(body, styles[p.chapter]) for body, p in zip(bodies, paragraphs, strict=True)]
    _fill_inserts(found, bodies, paragraphs)
    _add_bracketed(found, bodies)
    if labels:
        found = [list(_after_label(body, labels[n])) if n in labels else [] for n, body in enumerate(bodies)]
    quotes = []
    dropped: Counter[str] = Counter()
    for index, (paragraph, body, spans) in enumerate(zip(paragraphs, bodies, found, strict=True)):
        label = (paragraph.start, paragraph.start + labels[index].end("name")) if index in labels else None
        for span in spans:
            inside = body[span.start : span.end]
            if not any(map(str.isalnum, inside)):
                dropped["quotation without words"] += not label
            elif not label and _is_phrase(body, span):
                dropped["quoted title or phrase"] += 1
            else:
                start = paragraph.start + span.end - len(inside.lstrip())
                quotes.append(Quote(start, start + len(inside.strip()), index, not span.closed, label))
    return quotes, +dropped


def _chapter_styles(bodies: list[str], paragraphs: list[TokenParagraph]) -> dict[int, Style]:
    """The book's usual marks, unless a chapter clearly has its own, as in an anthology."""
    votes: dict[int, Counter[Style]] = {}
    for body, paragraph in zip(bodies, paragraphs, strict=True):
        votes.setdefault(paragraph.chapter, Counter()).update(style_of(body))
    total = sum(votes.values(), Counter[Style]())
    usual: Style = max(total, key=total.__getitem__, default="double")
    return {
        chapter: counts.most_common(1)[0][0] if not counts[usual] and counts.total() >= 10 else usual
        for chapter, counts in votes.items()
    }


def _fill_inserts(found: list[list[Quoted]], bodies: list[str], paragraphs: list[TokenParagraph]) -> None:
    """Unmarked paragraphs between an unclosed mark and an unopened one belong to the speech."""
    last = -1
    for index, spans in enumerate(found):
        if not spans:
            continue
        hanging = last >= 0 and not found[last][-1].closed
        hanging = hanging and paragraphs[last].chapter == paragraphs[index].chapter
        if hanging and not spans[0].opened and index - last <= LONGEST_INSERT:
            spans[0] = replace(spans[0], opened=True)
            for between in range(last + 1, index):
                found[between] = [Quoted(0, len(bodies[between]), opened=True, closed=False)]
        last = index


def _is_phrase(body: str, span: Quoted) -> bool:
    """Whether the quotation is part of the narrator's own sentence: the so-called "Long Walk"."""
    inside = body[span.start : span.end].strip("_ \n")
    before = LAST_WORD.search(body[max(0, span.start - 30) : max(0, span.start - 1)])
    after = re.findall(r"\w+", body[span.end : span.end + 40].lower())[:3]
    short = len(inside.split()) <= LONGEST_PHRASE
    if before is None:
        bare = inside[-1].isalnum() and span.closed and bool(after)
        return bare and not SPEECH_VERBS.intersection(after) and len(inside.split()) <= 3
    if before[1].lower() in SPEECH_VERBS - {"called", "calling"}:
        return False
    if not inside[0].isupper():
        return short or inside[-1].isalnum()
    return short and inside[-1] not in "?!"


def _find_labels(bodies: Sequence[str]) -> dict[int, re.Match[str]]:
    """The label that names the speaker, in each paragraph that has one. Empty unless the text is a script."""
    found = {
        index: label
        for index, body in enumerate(bodies)
        if (label := _LABEL.match(body)) and label["name"][0].isupper()
        # "Yes. I will" is no label, so a full stop needs capitals.
        if label["name"].isupper() or (label["mark"] == ":" and label["name"].istitle())
    }
    counts = Counter(label["name"] for label in found.values())
    returning = [count for count in counts.values() if count > 1]
    return found if len(returning) > 1 and sum(returning) >= LEAST_LABELLED * len(bodies) else {}


def _after_label(body: str, label: re.Match[str]) -> Iterator[Quoted]:
    """What is spoken, between the stage directions."""
    start = label.end()
    for direction in _DIRECTION.finditer(body, start):
        yield Quoted(start, direction.start())
        start = direction.end()
    yield Quoted(start, len(body))


def _add_bracketed(found: list[list[Quoted]], bodies: list[str]) -> None:
    """Speech in brackets, as web novels print a voice in the mind.

    Only in a book that says who speaks them. Elsewhere, brackets hold asides and a game's readouts.
    """
    for opener, closer in BRACKETS.items():
        pattern = re.compile(rf"(?<!\S)\{opener}([^\{opener}\{closer}]{{2,2000}})\{closer}")
        spans = [
            (index, match, _is_tagged(match))
            for index, body in enumerate(bodies)
            if opener in body
            for match in pattern.finditer(body)
            if not any(each.start <= match.end() and match.start() <= each.end for each in found[index])
        ]
        if sum(is_tagged for *_, is_tagged in spans) >= max(LEAST_TAGGED, len(spans) / 20):
            for index, match, is_tagged in spans:
                if is_tagged or (match[1].endswith(ENDS) and ":" not in match[1]):
                    insort(found[index], Quoted(*match.span(1)), key=lambda each: each.start)


def _is_tagged(match: re.Match[str]) -> bool:
    is_led_in = TAG_BEFORE.search(match.string, max(0, match.start() - 80), match.start())
    is_sentence = match[1].endswith(ENDS) or match.string.startswith(",", match.end())
    return is_sentence and bool(is_led_in or TAG_AFTER.match(match.string, match.end()))
