"""A zip file that holds a book, opened within the limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from avatar.extractors.edition.source import MAX_EPUB_DOCUMENTS, MAX_TEXT_BYTES, too_large
from avatar.schemas.errors import AvatarError

DAMAGE = (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, ValueError, RuntimeError, OSError)


class Archive:
    def __init__(self, file: zipfile.ZipFile, filename: str) -> None:
        self.file, self.filename = file, filename
        self.names = set(file.namelist())
        self.bytes_left = MAX_TEXT_BYTES

    def check_count(self, documents: int) -> None:
        if documents > MAX_EPUB_DOCUMENTS:
            raise too_large(f"{self.filename} has more than {MAX_EPUB_DOCUMENTS:,} documents")

    def xml(self, name: str) -> etree._Element:
        return etree.fromstring(self.unpack(name), etree.XMLParser(resolve_entities=False, no_network=True))

    def unpack(self, name: str) -> bytes:
        if name not in self.names:
            raise ValueError(f"{name} is missing")
        member = self.file.getinfo(name)
        if member.flag_bits & 1:
            raise AvatarError(f"{self.filename} is locked with a password. Use a copy that is not locked.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is compressed in a way that its format does not allow")
        self.bytes_left -= member.file_size
        if self.bytes_left < 0:
            raise too_large(f"{self.filename} unpacks to more than {MAX_TEXT_BYTES // 10**6} MB of text")
        with self.file.open(member) as file:
            return file.read(member.file_size)  # never more than it declares


@contextmanager
def opened(data: bytes, filename: str) -> Iterator[Archive]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as file:
            yield Archive(file, filename)
    except DAMAGE as error:
        raise AvatarError(f"{filename} is damaged or cut off ({error}). Download it again.") from error
