"""An EPUB's documents in reading order, and its metadata."""

import io
import posixpath
import zipfile
import zlib
from urllib.parse import unquote

from lxml import etree

from avatar.extractors.edition.charset import decode
from avatar.extractors.edition.markup import parse_html, render
from avatar.extractors.edition.source import MAX_EPUB_DOCUMENTS, MAX_TEXT_BYTES, Source
from avatar.schemas.errors import AvatarError

CONTAINER = "META-INF/container.xml"
ENCRYPTION = "META-INF/encryption.xml"
DAMAGE = (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, ValueError, RuntimeError, OSError)


def read_epub(data: bytes, filename: str) -> Source:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _Epub(archive, filename).read()
    except DAMAGE as error:
        raise AvatarError(f"{filename} is damaged or cut off ({error}). Download it again.") from error


class _Epub:
    def __init__(self, archive: zipfile.ZipFile, filename: str) -> None:
        self.archive = archive
        self.filename = filename
        self.names = set(archive.namelist())
        self.bytes_left = MAX_TEXT_BYTES

    def read(self) -> Source:
        if CONTAINER not in self.names:
            raise AvatarError(
                f"{self.filename} is a zip archive but not an EPUB. "
                "Unpack or convert it, and give the book as plain text, HTML or EPUB."
            )
        rootfile = self.xml(CONTAINER).find(".//{*}rootfile")
        if rootfile is None:
            raise ValueError("it names no package file")
        path = rootfile.get("full-path", "")
        package = self.xml(path)
        names = _reading_order(package, posixpath.dirname(path))
        self.check(names)
        documents = [decode(self.unpack(name), f"{name} in {self.filename}") for name in names]
        return Source(
            text="".join(render(parse_html(document.text, self.filename)) for document in documents),
            title=package.findtext(".//{*}title"),
            author=package.findtext(".//{*}creator"),
            warnings=tuple(warning for document in documents for warning in document.warnings),
        )

    def check(self, documents: list[str]) -> None:
        if len(documents) > MAX_EPUB_DOCUMENTS:
            raise AvatarError(
                f"{self.filename} has more than {MAX_EPUB_DOCUMENTS:,} documents. Split it into single books."
            )
        if ENCRYPTION in self.names:  # embedded fonts are often listed here too, and do no harm
            references = self.xml(ENCRYPTION).iterfind(".//{*}CipherReference")
            if {unquote(reference.get("URI", "")) for reference in references}.intersection(documents):
                raise AvatarError(f"{self.filename} is locked with DRM. Use a copy that is not locked.")

    def xml(self, name: str) -> etree._Element:
        return etree.fromstring(self.unpack(name), etree.XMLParser(resolve_entities=False, no_network=True))

    def unpack(self, name: str) -> bytes:
        if name not in self.names:
            raise ValueError(f"{name} is missing")
        member = self.archive.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is compressed in a way that EPUB does not allow")
        self.bytes_left -= member.file_size
        if self.bytes_left < 0:
            raise AvatarError(
                f"{self.filename} unpacks to more than {MAX_TEXT_BYTES // 10**6} MB of text. "
                "Split it into single books."
            )
        with self.archive.open(member) as file:
            return file.read(member.file_size)  # never more than it declares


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
