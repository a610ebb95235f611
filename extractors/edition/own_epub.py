"""A plain EPUB that Avatar exported. Its text is already clean, and its chapters are marked."""

import re

from avatar.extractors.edition.archive import opened
from avatar.extractors.edition.charset import normalise
from avatar.extractors.edition.epub import CONTAINER, open_package, read_documents
from avatar.extractors.edition.markup import render
from avatar.schemas.book import Book, Chapter
from avatar.store.epub_marks import CHAPTER, CHAPTER_COUNT


def read_own_epub(data: bytes, filename: str) -> Book | None:
    """None for any other file, and for one whose chapters a converter has cut up."""
    with opened(data, filename) as archive:
        if CONTAINER not in archive.names:
            return None
        package, folder = open_package(archive)
        if (count := package.find(f".//{{*}}meta[@name='{CHAPTER_COUNT}']")) is None:
            return None
        documents, _ = read_documents(archive, package, folder)
    text, chapters = "", list[Chapter]()
    for block in (block for root in documents.values() for block in root.iterfind("body/*")):
        if words := normalise(render(block)).strip("\n"):
            if (title := block.get(CHAPTER)) is not None:
                span = {"start": len(text), "end": len(text) + len(words)}
                chapters.append(Chapter(chapter=len(chapters) + 1, title=_line(title), **span))
            text += f"{words}\n\n"
    title, author, language = (
        _line(package.findtext(f".//{{*}}{each}")) for each in ("title", "creator", "language")
    )
    if not (
        chapters
        and title
        and str(len(chapters)) == count.get("content")
        and re.fullmatch("[a-z]{2,3}", language)
    ):
        return None
    return Book(title=title, author=author or None, language=language, text=text[:-1], chapters=chapters)


def _line(text: str | None) -> str:
    return " ".join(normalise(text or "").split())
