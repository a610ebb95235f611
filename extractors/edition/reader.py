"""The steps of reading a book, in order."""

from collections import Counter
from collections.abc import Mapping
from itertools import accumulate, pairwise

from avatar.extractors.edition.aozora import without_aozora_marks
from avatar.extractors.edition.boilerplate import remove_credits, remove_frame
from avatar.extractors.edition.candidates import described, possible_headings, with_verdicts
from avatar.extractors.edition.chapters import (
    chapter_warnings,
    compile_heading,
    find_chapters,
    match_chapters,
)
from avatar.extractors.edition.cleanup import remove_apparatus
from avatar.extractors.edition.edges import Edges
from avatar.extractors.edition.formats import ZIP_SIGNATURES, open_source
from avatar.extractors.edition.language import book_language
from avatar.extractors.edition.layout import Layout, Unit
from avatar.extractors.edition.metadata import identify
from avatar.extractors.edition.paragraphs import split_paragraphs
from avatar.extractors.edition.preview import preview_start
from avatar.extractors.edition.source import MAX_TEXT_BYTES, Omissions
from avatar.extractors.edition.wide_lines import unwrapped
from avatar.schemas.book import Book, Candidate, Chapter, Verdict
from avatar.schemas.errors import AvatarError

# Leaving out more than this deserves a warning: a share of the text, and a number of characters.
LARGE_SHARES = {"front matter": 0.05, "matter between chapters": 0.005, "back matter": 0.005}
LARGE_SIZE = 2000


def read_book(
    data: bytes,
    filename: str,
    heading: str | None = None,
    language: str | None = None,
    verdicts: Mapping[str, Verdict] | None = None,
) -> Book:
    """Read text, HTML, EPUB, FB2, DOCX or PDF.

    `heading` is a regular expression for the chapter headings. `verdicts` settle the book's `candidates`.
    """
    pattern = None if heading is None else compile_heading(heading)
    if pattern is None and data.startswith(ZIP_SIGNATURES) and len(data) <= MAX_TEXT_BYTES:
        from avatar.extractors.edition.epub import read_own_epub

        if book := read_own_epub(data, filename):
            return book.model_copy(update={"language": language or book.language})
    dropped = Omissions()
    source = remove_frame(open_source(data, filename, dropped), dropped)
    language = language or book_language(source.text)
    source = without_aozora_marks(source, dropped) if language == "ja" else source
    lines = unwrapped(source.text, language) if language in ("ko", "ja", "zh") else source.text
    paragraphs = remove_credits(split_paragraphs(lines, pattern), dropped)
    paragraphs = remove_apparatus(paragraphs, dropped)
    if not any(char.isalpha() for paragraph in paragraphs for char in paragraph.text):
        raise AvatarError(f"{filename} holds no story text. Check that it is the right file, and complete.")
    title, author = identify(source, paragraphs, filename, language)
    layout = Layout(paragraphs, title)
    if pattern:
        units, notes, candidates = match_chapters(layout, pattern), list[str](), list[Candidate]()
    else:
        end = preview_start(layout)
        story = Layout(paragraphs[:end], title) if end < len(layout) else layout
        units, candidates = _divide(story, author, verdicts or {})
        notes = chapter_warnings(story, units)
    text = "\n\n".join(paragraph.text for paragraph in paragraphs) + "\n"
    _note_matter(layout, units, dropped)
    warnings = [*source.warnings, *notes, *_size_warnings(dropped, len(text))]
    return Book(
        title=title,
        author=author,
        language=language,
        text=text,
        chapters=_chapters(layout, units),
        dropped={reason: size for reason, size in dropped.items() if size},
        left_out=dropped.listed,
        warnings=warnings,
        candidates=candidates,
    )


def _divide(
    layout: Layout, author: str | None, verdicts: Mapping[str, Verdict]
) -> tuple[list[Unit], list[Candidate]]:
    units, is_sure = find_chapters(layout)
    edges = Edges(layout, units, author)
    candidates = described(layout, [] if is_sure else possible_headings(layout), edges.doubts)
    units = with_verdicts(layout, edges.units, verdicts) if verdicts else edges.units
    return units, [each for each in candidates if each.key not in verdicts]


def _chapters(layout: Layout, units: list[Unit]) -> list[Chapter]:
    starts = [0, *accumulate(len(text) + 2 for text in layout.texts)]
    return [
        Chapter(chapter=number, title=unit.title, start=starts[unit.body], end=starts[unit.end] - 2)
        for number, unit in enumerate(units, 1)
    ]


def _note_matter(layout: Layout, units: list[Unit], dropped: Omissions) -> None:
    """What stays in the text but belongs to no chapter."""
    stretches = [
        ("front matter", 0, units[0].start),
        *(("headings", unit.start, unit.body) for unit in units),
        *(("matter between chapters", one.end, other.start) for one, other in pairwise(units)),
        ("back matter", units[-1].end, len(layout)),
    ]
    for reason, start, end in stretches:
        dropped.note(reason, " ".join(layout.texts[start : min(end, start + 10)]), layout.size(start, end))


def _size_warnings(dropped: Counter[str], size: int) -> list[str]:
    return [
        f"{dropped[reason]:,} characters were taken for {reason} and are in no chapter."
        for reason, share in LARGE_SHARES.items()
        if dropped[reason] > max(LARGE_SIZE, share * size)
    ]
