"""An EPUB's documents in reading order, and its metadata."""

import posixpath
from urllib.parse import unquote

from lxml import etree

from avatar.extractors.edition.archive import Archive
from avatar.extractors.edition.charset import decode
from avatar.extractors.edition.html_notes import mark_notes
from avatar.extractors.edition.markup import parse_html, render
from avatar.extractors.edition.navigation import mark_headings, read_contents
from avatar.extractors.edition.source import Source
from avatar.schemas.errors import AvatarError

CONTAINER = "META-INF/container.xml"
ENCRYPTION = "META-INF/encryption.xml"


def read_epub(archive: Archive) -> Source:
    rootfile = archive.xml(CONTAINER).find(".//{*}rootfile")
    if rootfile is None:
        raise ValueError("it names no package file")
    path = rootfile.get("full-path", "")
    package, folder = archive.xml(path), posixpath.dirname(path)
    names = _reading_order(package, folder)
    archive.check_count(len(names))
    if ENCRYPTION in archive.names:  # embedded fonts are often listed here too, and do no harm
        references = archive.xml(ENCRYPTION).iterfind(".//{*}CipherReference")
        if {unquote(reference.get("URI", "")) for reference in references}.intersection(names):
            raise AvatarError(f"{archive.filename} is locked with DRM. Use a copy that is not locked.")
    texts = {name: decode(archive.unpack(name), f"{name} in {archive.filename}") for name in names}
    documents = {name: parse_html(source.text, archive.filename) for name, source in texts.items()}
    warnings = [warning for source in texts.values() for warning in source.warnings]
    mark_notes(documents)
    try:
        entries = read_contents(archive, package, folder)
    except (ValueError, etree.XMLSyntaxError):
        entries = []
        warnings.append(
            f"The table of contents of {archive.filename} is damaged, so headings mark the chapters."
        )
    has_contents = mark_headings(documents, entries)
    text = "".join(map(render, documents.values()))
    if (
        len(text.split()) < 20 * len(documents)
        and sum(root.find(".//img") is not None for root in documents.values()) > 4
    ):
        raise AvatarError(
            f"{archive.filename} holds pictures of pages, as a scan does. Run it through OCR first."
        )
    return Source(
        text,
        package.findtext(".//{*}title"),
        package.findtext(".//{*}creator"),
        tuple(warnings),
        has_contents,
    )


def _reading_order(package: etree._Element, folder: str) -> list[str]:
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    names = []
    for reference in package.iterfind(".//{*}itemref"):
        item = items.get(reference.get("idref"))
        if item is None:
            raise ValueError(f"its reading order lists the unknown item {reference.get('idref')}")
        if not item.get("media-type", "").startswith("image/"):
            names.append(posixpath.normpath(posixpath.join(folder, unquote(item.get("href", "")))))
    return names
