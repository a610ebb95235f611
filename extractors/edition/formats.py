"""Tell a file's format from its content, and open it."""

import re
from dataclasses import replace

from avatar.extractors.edition.charset import decode, normalise
from avatar.extractors.edition.source import MAX_FILE_BYTES, MAX_TEXT_BYTES, Source
from avatar.schemas.errors import AvatarError

SIGNATURES = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF87a": "an image",
    b"GIF89a": "an image",
    b"\x1f\x8b": "a compressed file",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "a Word document",
}
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
HTML_START = re.compile(
    r"\s*<(\?xml|!doctype|!--|(html|head|body|meta|title|div|p|h[1-6])[\s>])", re.IGNORECASE
)
HTML_DOCUMENT = re.compile(r"(?im)^\s{0,9}<(html|body)[\s>]")  # below a line that a server or a mailer added


def open_source(data: bytes, filename: str) -> Source:
    source = _open(data, filename)
    return replace(source, text=normalise(source.text))


def _open(data: bytes, filename: str) -> Source:
    is_zip = data.startswith(ZIP_SIGNATURES)
    limit = MAX_FILE_BYTES if is_zip else MAX_TEXT_BYTES
    if len(data) > limit:
        raise AvatarError(f"{filename} is larger than {limit // 10**6} MB. Split it into single books.")
    if is_zip:
        from avatar.extractors.edition.epub import read_epub  # lxml loads only when it is needed

        return read_epub(data, filename)
    for signature, kind in SIGNATURES.items():
        if data.startswith(signature):
            raise AvatarError(f"{filename} is {kind}. Give the book as plain text, HTML or EPUB.")
    source = decode(data, filename)
    if not source.text.strip():
        raise AvatarError(f"{filename} is empty. Download or save the book again.")
    if HTML_START.match(source.text) or HTML_DOCUMENT.search(source.text, 0, 5000):
        from avatar.extractors.edition.markup import read_html

        return replace(read_html(source.text, filename), warnings=source.warnings)
    return source
