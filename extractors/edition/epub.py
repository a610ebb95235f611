"""An EPUB's documents in reading order, and its metadata."""

import posixpath
import re
from collections.abc import Mapping
from functools import cache
from urllib.parse import unquote

from lxml import etree

from avatar import files
from avatar.extractors.edition.archive import Archive, opened
from avatar.extractors.edition.charset import decode, normalise
from avatar.extractors.edition.hidden import linked_sheets, own_sheets, remove_hidden, style_rules
from avatar.extractors.edition.html_notes import mark_notes, remove_site_links
from avatar.extractors.edition.markup import parse_html, render
from avatar.extractors.edition.navigation import mark_headings, read_contents, target
from avatar.extractors.edition.source import Omissions, Source
from avatar.schemas.book import Book, Chapter
from avatar.schemas.errors import AvatarError
from avatar.store.epub_marks import CHAPTER, CHAPTER_COUNT, NOTES, remove_marks

CONTAINER = "META-INF/container.xml"
ENCRYPTION = "META-INF/encryption.xml"
IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"');]{1,200})["']?\s*\)?\s*;""")


def _open_package(archive: Archive) -> tuple[etree._Element, str]:
    """With its folder."""
    rootfile = archive.xml(CONTAINER).find(".//{*}rootfile")
    if rootfile is None:
        raise ValueError("it names no package file")
    path = rootfile.get("full-path", "")
    return archive.xml(path), posixpath.dirname(path)


def _read_documents(
    archive: Archive, package: etree._Element, folder: str
) -> tuple[dict[str, etree._Element], list[str]]:
    """In reading order, less any notes that Avatar added; and warnings."""
    names = _reading_order(package, folder)
    archive.check_count(len(names))
    if ENCRYPTION in archive.names:  # embedded fonts are often listed here too, and do no harm
        references = archive.xml(ENCRYPTION).iterfind(".//{*}CipherReference")
        if {unquote(reference.get("URI", "")) for reference in references}.intersection(names):
            raise AvatarError(f"{archive.filename} is locked with DRM. Use a copy that is not locked.")
    texts = {name: decode(archive.unpack(name), f"{name} in {archive.filename}") for name in names}
    documents = {name: parse_html(source.text, archive.filename) for name, source in texts.items()}
    warnings = [warning for source in texts.values() for warning in source.warnings]
    warnings += [
        f"{name} in {archive.filename} is empty, so text may be missing. Download the book again."
        for name, source in texts.items()
        if not source.text.strip()
    ][:1]
    for root in documents.values():
        remove_marks(root)
    return documents, warnings


def read_epub(archive: Archive, dropped: Omissions) -> Source:
    package, folder = _open_package(archive)
    documents, warnings = _read_documents(archive, package, folder)
    _remove_hidden(archive, documents, dropped)
    remove_site_links(documents.values(), dropped)
    mark_notes(documents)
    try:
        entries = read_contents(archive, package, folder)
    except (ValueError, etree.XMLSyntaxError):
        entries = []
        warnings.append(
            f"The table of contents of {archive.filename} is damaged, so headings mark the chapters."
        )
    mark_headings(documents, entries)
    text = "".join(map(render, documents.values()))
    pictured = sum(root.find(".//img") is not None for root in documents.values())
    if len(text.split()) < 20 * len(documents) and pictured > 4:
        raise AvatarError(
            f"{archive.filename} holds pictures of pages, as a scan does. Run it through OCR first."
        )
    return Source(text, package.findtext(".//{*}title"), _author(package), tuple(warnings))


def _author(package: etree._Element) -> str | None:
    """A translator or an illustrator is a creator too, and may be named first."""
    refinements = package.iterfind(".//{*}meta[@property='role']")
    roles = {each.get("refines", "").lstrip("#"): each.text for each in refinements}
    named: dict[str, str | None] = {}
    for creator in package.iterfind(".//{*}creator"):
        own = (str(value) for name, value in creator.items() if str(name).endswith("role"))
        role = next(own, roles.get(creator.get("id", "?"))) or ""
        named.setdefault(role.strip().lower(), creator.text)
    return named.get("aut") or named.get("")


def _remove_hidden(archive: Archive, documents: Mapping[str, etree._Element], dropped: Omissions) -> None:
    @cache
    def sheet(name: str) -> str:
        return files.decode(archive.unpack(name)) if name in archive.names else ""

    rules = cache(style_rules)
    for name, root in documents.items():
        linked = [target(href, name)[0] for href in linked_sheets(root)]
        imported = [
            target(href, each)[0] for each in dict.fromkeys(linked) for href in IMPORT.findall(sheet(each))
        ]
        sheets = (*map(sheet, dict.fromkeys(imported + linked)), *own_sheets(root))
        remove_hidden(root, rules(sheets), dropped)


def _reading_order(package: etree._Element, folder: str) -> list[str]:
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    names = []
    for reference in package.iterfind(".//{*}itemref"):
        item = items.get(reference.get("idref"))
        if item is None:
            raise ValueError(f"its reading order lists the unknown item {reference.get('idref')}")
        if not item.get("media-type", "").startswith("image/") and not item.get("id", "").startswith(NOTES):
            names.append(posixpath.normpath(posixpath.join(folder, unquote(item.get("href", "")))))
    return names


def read_own_epub(data: bytes, filename: str) -> Book | None:
    """A plain EPUB that Avatar exported: its text is already clean, and its chapters are marked.

    None for any other file, and for one whose chapters a converter has cut up.
    """
    with opened(data, filename) as archive:
        if CONTAINER not in archive.names:
            return None
        package, folder = _open_package(archive)
        if (count := package.find(f".//{{*}}meta[@name='{CHAPTER_COUNT}']")) is None:
            return None
        documents, _ = _read_documents(archive, package, folder)
    text, chapters = "", list[Chapter]()
    for block in (block for root in documents.values() for block in root.iterfind("body/*")):
        if words := normalise(render(block)).strip("\n"):
            if (title := block.get(CHAPTER)) is not None:
                span = {"start": len(text), "end": len(text) + len(words)}
                chapters.append(Chapter(chapter=len(chapters) + 1, title=_line(title), **span))
            text += f"{words}\n\n"
    fields = ("title", "creator", "language")
    title, author, language = (_line(package.findtext(f".//{{*}}{each}")) for each in fields)
    is_whole = str(len(chapters)) == count.get("content")
    if not (chapters and title and is_whole and re.fullmatch("[a-z]{2,3}", language)):
        return None
    return Book(title=title, author=author or None, language=language, text=text[:-1], chapters=chapters)


def _line(text: str | None) -> str:
    return " ".join(normalise(text or "").split())
