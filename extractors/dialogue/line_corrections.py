"""Finds the lines that a correction quotes. Words, unlike offsets, outlast a new edition."""

from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.schemas.corrections import Line
from avatar.schemas.errors import AvatarError
from avatar.text.prose import fold, holds_words


def corrected_quotes(story: ParsedBook, line: Line) -> list[int]:
    """The whole speech, or exactly the run that `until` ends."""
    first = _quote(story, line)
    if line.until is None:
        return next(turn.quotes for turn in story.turns if first in turn.quotes)
    following = range(first, len(story.tokens.quotes))
    last = next((number for number in following if holds_words(_text(story, number), line.until)), None)
    if last is None:
        raise AvatarError(
            f'In the corrections, no line from "{line.text}" on has "{line.until}". Check its words.'
        )
    return list(range(first, last + 1))


def _text(story: ParsedBook, number: int) -> str:
    return story.text[story.tokens.quotes[number].start : story.tokens.quotes[number].end]


def _quote(story: ParsedBook, line: Line) -> int:
    tokens = story.tokens
    chapters = [tokens.paragraphs[quote.paragraph].chapter for quote in tokens.quotes]
    found = [
        n for n, at in enumerate(chapters) if at == line.chapter and holds_words(_text(story, n), line.text)
    ]
    if not found:  # the chapters may have been numbered anew
        elsewhere = [n for n in range(len(chapters)) if holds_words(_text(story, n), line.text)]
        found = elsewhere if len(elsewhere) == 1 and len(line.text.split()) > 3 else []
    if not found or (line.occurrence or 1) > len(found):
        raise AvatarError(
            f'In the corrections, no line of chapter {line.chapter} has "{line.text}"'
            f"{' so many times' if found else ''}. Copy words from between one pair of quotation marks."
        )
    whole = [number for number in found if fold(_text(story, number)) == fold(line.text)]
    if line.occurrence or len(found) == 1 or len(whole) == 1:
        return found[line.occurrence - 1] if line.occurrence else (whole or found)[0]
    raise AvatarError(
        f'In the corrections, {len(found)} lines of chapter {line.chapter} have "{line.text}".',
        hint="Give more of the words, or say which with `occurrence`.",
    )
