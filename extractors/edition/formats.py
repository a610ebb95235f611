"""Tell a file's format from its content, and open it."""

import re
from dataclasses import replace

from avatar.extractors.edition.charset import decode, normalise
from avatar.extractors.edition.headings import is_title
from avatar.extractors.edition.pages import join_pages
from avatar.extractors.edition.source import (
    MAX_FILE_BYTES,
    MAX_TEXT_BYTES,
    SPACE_ABOVE,
    Omissions,
    Source,
    too_large,
)
from avatar.schemas.errors import AvatarError

FORMATS = "text, HTML, EPUB, FB2, DOCX or PDF"
SIGNATURES = {
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF87a": "an image",
    b"GIF89a": "an image",
    b"AT&TFORM": "a DjVu scan",
    b"\x1f\x8b": "a compressed file",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "an old Word document, or one that is locked with a password",
    b"\xeaDRMION": "a Kindle book that is locked with DRM",
}
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
FB2_START = re.compile(rb"(?:^\W{0,20}|>\s{0,99})<FictionBook[\s>]")
HTML_START = re.compile(
    r"\s*<(\?xml|!doctype|!--|(html|head|body|meta|title|style|div|p|h[1-6])[\s>])", re.IGNORECASE
)
HTML_DOCUMENT = re.compile(r"(?im)^\s{0,9}<(html|body)[\s>]")  # below a line that a server or a mailer added
FRONT_MATTER = re.compile(r"(?s)\s*---[ \t]*\n([\w-]+ ?:.{0,20000}?)\n(?:---|\.\.\.)[ \t]*\n")
MARKDOWN_HEADING = re.compile(r"(?m)^(#{1,6}) +[^\s#].{0,200}$|(?<![^\n]\n)^(\S.{0,200})\n(={3,}|-{3,}) *$")


def open_source(data: bytes, filename: str, dropped: Omissions) -> Source:
    source = _open(data, filename, dropped)
    text = join_pages("\f".join(map(normalise, source.text.split("\f"))), dropped)
    source = _without_front_matter(replace(source, text=text), dropped)
    return replace(source, text=_space_headings(source.text))


def _open(data: bytes, filename: str, dropped: Omissions) -> Source:
    """Each format's libraries load only when they are needed."""
    is_zip = data.startswith(ZIP_SIGNATURES)
    is_pdf = data[:1024].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"%PDF-")
    is_fb2 = FB2_START.search(data[:4096].replace(b"\0", b""))
    limit = MAX_FILE_BYTES if is_zip or is_pdf or is_fb2 else MAX_TEXT_BYTES
    if len(data) > limit:
        raise too_large(f"{filename} is larger than {limit // 10**6} MB")
    if is_zip:
        return _open_zip(data, filename, dropped)
    if is_pdf:
        from avatar.extractors.edition.pdf import read_pdf

        return read_pdf(data, filename)
    if is_fb2:
        from avatar.extractors.edition.fb2 import read_fb2

        return read_fb2(data, filename)
    kinds = (kind for signature, kind in SIGNATURES.items() if data.startswith(signature))
    if kind := next(kinds, "a Kindle book, which may have DRM" if data[60:68] == b"BOOKMOBI" else None):
        raise AvatarError(f"{filename} is {kind}. Give the book as {FORMATS}.")
    source = decode(data, filename)
    if not source.text.strip():
        raise AvatarError(f"{filename} is empty. Download or save the book again.")
    if HTML_START.match(source.text) or HTML_DOCUMENT.search(source.text, 0, 5000):
        from avatar.extractors.edition.web_page import read_html

        return replace(read_html(source.text, filename, dropped), warnings=source.warnings)
    return source


def _open_zip(data: bytes, filename: str, dropped: Omissions) -> Source:
    from avatar.extractors.edition import archive, docx, epub, fb2

    with archive.opened(data, filename) as files:
        if epub.CONTAINER in files.names:
            return epub.read_epub(files, dropped)
        if any(name.startswith("word/") for name in files.names):
            return docx.read_docx(files, dropped)
        books = [name for name in files.names if name.lower().endswith(".fb2") and "__MACOSX" not in name]
        if len(books) > 1:
            raise AvatarError(f"{filename} holds {len(books):,} books. Unpack it, and give them one by one.")
        if books:
            files.bytes_left = MAX_FILE_BYTES  # its pictures are inside it
            return fb2.read_fb2(files.unpack(books[0]), filename)
    raise AvatarError(
        f"{filename} is a zip archive but not an EPUB, FB2 or DOCX. Unpack it, or give the book as {FORMATS}."
    )


def _without_front_matter(source: Source, dropped: Omissions) -> Source:
    """Markdown's block of YAML, which gives the title and the author."""
    if not (found := FRONT_MATTER.match(source.text)):
        return source
    import yaml

    warnings = source.warnings
    try:
        fields = {str(key).lower(): value for key, value in yaml.load(found[1], yaml.BaseLoader).items()}
    except (yaml.YAMLError, AttributeError, RecursionError):
        fields, warnings = {}, (*warnings, "The front matter is not valid YAML. Put its values in quotes.")
    dropped.note("front matter", found[0])
    title, author = fields.get("title"), fields.get("author") or fields.get("authors")
    return Source(source.text[found.end() :], _named(title), _named(author), warnings)


def _named(value: object) -> str | None:
    """An author may be a list, or have fields of their own."""
    listed = value if isinstance(value, list) else [value]
    items = (each.get("name") if isinstance(each, dict) else each for each in listed)
    return ", ".join(each for each in items if isinstance(each, str)) or None


def _space_headings(text: str) -> str:
    """Markdown's headings, given the space above them that their level has in HTML."""
    headings = [found for found in MARKDOWN_HEADING.finditer(text) if _level(found)]
    if len(headings) < 2:
        return text
    pieces, position = [], 0
    for found in headings:
        above = text[position : found.start()].strip("\n")
        space = "\n" * (SPACE_ABOVE[f"h{_level(found)}"] + 1)
        pieces += ["\n\n" + above if above else "", space, found[2] or found[0]]
        position = found.end()
    return "".join(pieces) + "\n\n" + text[position:].lstrip("\n")


def _level(found: re.Match[str]) -> int:
    return len(found[1]) if found[1] else is_title(found[2]) * (1 if found[3][0] == "=" else 2)
