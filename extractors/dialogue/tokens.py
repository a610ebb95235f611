"""The book as parallel lists of tokens, with the typography taken out."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from avatar.extractors.dialogue.lexicon import ABBREVIATIONS
from avatar.extractors.dialogue.marks import DOUBLES, SINGLES, find_quoted
from avatar.extractors.dialogue.quotes import Paragraph, Quote, find_quotes, split_paragraphs
from avatar.schemas.book import Book

if TYPE_CHECKING:
    from spacy.language import Language

NARRATION = -1
EDGE = "¶"  # a token that parts paragraphs, and speech from narration
PADDING = 8  # edges at both ends, so that looking at a token's neighbours needs no range check

# Each keeps the text's length, so offsets stay true.
BLANKED = re.compile(rf"[\s_*{DOUBLES}]|(?<![A-Za-z])[{SINGLES}]|[{SINGLES}](?![A-Z][a-z])")
SHORTENED = re.compile(rf"\b((?i:{'|'.join(sorted(ABBREVIATIONS))})|[A-HJ-Z](?=\.\s+\w))\.")
BREAK = re.compile(r"-{2,}|[—–―]+|\.{2,}|…|(?<!\w)-|-(?!\w)|[^\w'-]")


@dataclass
class Tokens:
    words: list[str]
    lower: list[str]
    starts: list[int]
    paragraph: list[int]
    sentence: list[int]
    quote: list[int]  # index into `quotes`, or NARRATION
    nested: set[int]  # tokens of a quotation within a quotation
    paragraphs: list[Paragraph]
    paragraph_ranges: list[range]
    quotes: list[Quote]
    quote_ranges: list[range]
    dropped: Counter[str]
    stop_words: frozenset[str]

    def chapter(self, token: int) -> int:
        return self.paragraphs[self.paragraph[token]].chapter

    def opens_sentence(self, token: int) -> bool:
        return self.sentence[token] != self.sentence[token - 1]

    def is_word(self, token: int) -> bool:
        return self.words[token][0].isalnum()


@cache
def english() -> "Language":
    """A blank pipeline. The stock affix rules are quadratic on a run of marks, so one infix rule does."""
    import spacy
    from spacy.tokenizer import Tokenizer

    nlp = spacy.blank("en")
    nlp.tokenizer = Tokenizer(nlp.vocab, infix_finditer=BREAK.finditer)
    nlp.add_pipe("sentencizer")
    nlp.max_length = 1 << 30
    return nlp


def tokenize(book: Book) -> Tokens:
    paragraphs = split_paragraphs(book)
    quotes, dropped = find_quotes(book.text, paragraphs)
    stop_words = frozenset(english().Defaults.stop_words)
    tokens = Tokens([], [], [], [], [], [], set(), paragraphs, [], quotes, [], dropped, stop_words)
    starts, words, opens = _split(book.text)
    by_paragraph: dict[int, list[int]] = {}
    for index, quote in enumerate(quotes):
        by_paragraph.setdefault(quote.paragraph, []).append(index)

    def add(start: int, end: int, paragraph: int, quote: int) -> range:
        first = len(tokens.words)
        for at in range(bisect_left(starts, start), bisect_left(starts, end)):
            new = len(tokens.words) == first or (opens[at] and not words[at][0].islower())
            _append(tokens, words[at], starts[at], paragraph, quote, new)
        added = range(first, len(tokens.words))
        if added:
            _append(tokens, EDGE, end, paragraph, NARRATION, False)
        return added

    for _ in range(PADDING):
        _append(tokens, EDGE, 0, 0, NARRATION, False)
    for index, paragraph in enumerate(paragraphs):
        first, at = len(tokens.words), paragraph.start
        for number in by_paragraph.get(index, []):
            quote = quotes[number]
            add(at, quote.start - 1, index, NARRATION) if book.text[at : quote.start].strip("—–―- ") else None
            tokens.quote_ranges.append(add(quote.start, quote.end, index, number))
            at = quote.end
        add(at, paragraph.end, index, NARRATION)
        tokens.paragraph_ranges.append(range(first, len(tokens.words)))
    for _ in range(PADDING):
        _append(tokens, EDGE, len(book.text), max(len(paragraphs) - 1, 0), NARRATION, False)
    _mark_nested(tokens, book.text)
    return tokens


def _split(text: str) -> tuple[list[int], list[str], list[bool]]:
    """Each token's offset, its text, and whether it opens a sentence."""
    plain = SHORTENED.sub(r"\1 ", BLANKED.sub(" ", text)).translate(str.maketrans("‘’`", "'''"))
    # spaCy never splits a mark off the front of a word by an infix rule.
    starts, words, opens, pending = [], [], [], False
    for start, length, first, space in (
        english()(plain).to_array(["IDX", "LENGTH", "SENT_START", "IS_SPACE"]).tolist()
    ):
        pending = pending or first == 1
        if space:
            continue
        word = plain[start : start + length]
        if length > 1 and (mark := BREAK.match(word)) and mark.end() < length:
            starts.append(start), words.append(_usual(mark[0])), opens.append(False)
            start, word = start + mark.end(), word[mark.end() :]
        starts.append(start), words.append(_usual(word)), opens.append(pending)
        pending = False
    return starts, words, opens


def _usual(word: str) -> str:
    return "—" if word[0] in "-—–―…" or word.startswith("..") else word


def _append(tokens: Tokens, word: str, start: int, paragraph: int, quote: int, opens: bool) -> None:
    tokens.sentence.append((tokens.sentence[-1] if tokens.sentence else 0) + opens)
    tokens.words.append(word)
    tokens.lower.append(word.lower())
    tokens.starts.append(start)
    tokens.paragraph.append(paragraph)
    tokens.quote.append(quote)


def _mark_nested(tokens: Tokens, text: str) -> None:
    for quote in tokens.quotes:
        body = text[quote.start : quote.end]
        outer_is_single = text[quote.start - 1 : quote.start] in tuple(SINGLES)
        for span in find_quoted(body, "double" if outer_is_single else "single"):
            if span.opened and (span.closed or body[span.start : span.start + 1].isupper()):
                first = bisect_left(tokens.starts, quote.start + span.start)
                tokens.nested.update(range(first, bisect_left(tokens.starts, quote.start + span.end)))
