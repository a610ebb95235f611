"""The book as parallel lists of tokens, with the typography taken out."""

import re
import sys
import threading
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from avatar.extractors.dialogue.lexicon import ABBREVIATIONS
from avatar.extractors.dialogue.marks import DASHES, DOUBLES, SINGLES, find_quoted
from avatar.extractors.dialogue.quotes import Quote, TokenParagraph, find_quotes, split_paragraphs
from avatar.schemas.book import Book

if TYPE_CHECKING:
    from spacy.language import Language

NARRATION = -1
EDGE = "¶"  # a token that parts paragraphs, and speech from narration
PADDING = 12  # edges at both ends, so that looking at a token's neighbours needs no range check

# Each keeps the text's length, so offsets stay true.
BLANKED = re.compile(rf"[\s_*{DOUBLES}]|(?<![A-Za-z])[{SINGLES}]|[{SINGLES}](?![A-Z][a-z])")
SHORTENED = re.compile(rf"\b((?i:{'|'.join(sorted(ABBREVIATIONS))})|[A-HJ-Z](?=\.\s+\w))\.")
BREAK = re.compile(r"-{2,}|[—–―]+|\.{2,}|…|(?<!\w)-|-(?!\w)|[^\w'-]")


class _Word(NamedTuple):
    start: int
    text: str
    opens: bool  # a sentence


@dataclass
class Tokens:
    paragraphs: list[TokenParagraph]
    quotes: list[Quote]
    dropped: Counter[str]
    stop_words: frozenset[str]
    paragraph_ranges: list[range] = field(default_factory=list)
    quote_ranges: list[range] = field(default_factory=list)
    nested: set[int] = field(default_factory=set)  # tokens of a quotation within a quotation
    # One item for each token:
    words: list[str] = field(default_factory=list)
    lower: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    paragraph: list[int] = field(default_factory=list)
    sentence: list[int] = field(default_factory=list)
    quote: list[int] = field(default_factory=list)  # index into `quotes`, or NARRATION

    def chapter(self, token: int) -> int:
        return self.paragraphs[self.paragraph[token]].chapter

    def opens_sentence(self, token: int) -> bool:
        return self.sentence[token] != self.sentence[token - 1]

    def is_word(self, token: int) -> bool:
        return self.words[token][0].isalnum()


class _WithoutTorch:
    """spaCy imports torch if it can, which triples its start. This hides it, from one thread only."""

    def __init__(self) -> None:
        self.thread = threading.current_thread()

    def find_spec(self, name: str, *_: object) -> None:
        if name == "torch" and threading.current_thread() is self.thread:
            raise ModuleNotFoundError(name)


@cache
def english() -> "Language":
    """A blank pipeline. The stock affix rules are quadratic on a run of marks, so one infix rule does."""
    sys.meta_path.insert(0, finder := _WithoutTorch())
    try:
        import spacy
        from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]
    finally:
        sys.meta_path.remove(finder)

    nlp = spacy.blank("en")
    nlp.tokenizer = Tokenizer(nlp.vocab, infix_finditer=BREAK.finditer)
    nlp.add_pipe("sentencizer")
    nlp.max_length = 1 << 30
    return nlp


def tokenize(book: Book) -> Tokens:
    paragraphs = split_paragraphs(book)
    quotes, dropped = find_quotes(book.text, paragraphs)
    tokens = Tokens(paragraphs, quotes, dropped, frozenset(english().Defaults.stop_words))
    plain = SHORTENED.sub(r"\1 ", BLANKED.sub(" ", book.text)).translate(str.maketrans("‘’`", "'''"))
    quotes_of: dict[int, list[int]] = defaultdict(list)
    for index, quote in enumerate(quotes):
        quotes_of[quote.paragraph].append(index)
    _extend(tokens, [_Word(0, EDGE, False)] * PADDING, 0, NARRATION)
    for index, paragraph in enumerate(paragraphs):
        first, at = len(tokens.words), paragraph.start
        words = list(_split(plain[at : paragraph.end], at))
        for number in quotes_of[index]:
            quote = quotes[number]
            if book.text[at : quote.start].strip(f" {DASHES}"):
                _add(tokens, words, range(at, quote.start - 1), index, NARRATION)
            tokens.quote_ranges.append(_add(tokens, words, range(quote.start, quote.end), index, number))
            at = quote.end
        _add(tokens, words, range(at, paragraph.end), index, NARRATION)
        tokens.paragraph_ranges.append(range(first, len(tokens.words)))
    _extend(tokens, [_Word(len(book.text), EDGE, False)] * PADDING, max(len(paragraphs) - 1, 0), NARRATION)
    _mark_nested(tokens, book.text)
    return tokens


def _split(plain: str, offset: int) -> Iterator[_Word]:
    rows = english()(plain).to_array(["IDX", "LENGTH", "SENT_START", "IS_SPACE"]).tolist()
    opens = False
    for start, length, first, space in rows:
        opens = opens or first == 1
        if space:
            continue
        word = plain[start : start + length]
        # An infix rule never splits a mark off the front of a word.
        if (mark := BREAK.match(word)) and mark.end() < length:
            yield _Word(offset + start, _usual(mark[0]), False)
            start, word = start + mark.end(), word[mark.end() :]
        yield _Word(offset + start, _usual(word), opens and not word[0].islower())
        opens = False


def _add(tokens: Tokens, words: list[_Word], offsets: range, paragraph: int, quote: int) -> range:
    """Add one stretch of speech or narration, with an edge after it."""
    first = len(tokens.words)
    if inside := words[bisect_left(words, (offsets.start,)) : bisect_left(words, (offsets.stop,))]:
        _extend(tokens, [inside[0]._replace(opens=True), *inside[1:]], paragraph, quote)
        _extend(tokens, [_Word(offsets.stop, EDGE, False)], paragraph, NARRATION)
    return range(first, first + len(inside))


def _usual(word: str) -> str:
    """One token for every dash and ellipsis, and none that looks like an edge."""
    return "—" if word[0] in f"{DASHES}…{EDGE}" or word.startswith("..") else word


def _extend(tokens: Tokens, words: list[_Word], paragraph: int, quote: int) -> None:
    starts, texts, opens = zip(*words, strict=True)
    tokens.sentence += list(accumulate(opens, initial=tokens.sentence[-1] if tokens.sentence else 0))[1:]
    tokens.words += map(sys.intern, texts)
    tokens.lower += map(sys.intern, map(str.lower, texts))
    tokens.starts += starts
    tokens.paragraph += [paragraph] * len(words)
    tokens.quote += [quote] * len(words)


def _mark_nested(tokens: Tokens, text: str) -> None:
    for quote in tokens.quotes:
        body = text[quote.start : quote.end]
        outer_is_single = text[quote.start - 1 : quote.start] in tuple(SINGLES)
        for span in find_quoted(body, "double" if outer_is_single else "single"):
            if span.opened and (span.closed or body[span.start : span.start + 1].isupper()):
                first = bisect_left(tokens.starts, quote.start + span.start)
                tokens.nested.update(range(first, bisect_left(tokens.starts, quote.start + span.end)))
