"""Bytes to Unicode, and Unicode to one spelling."""

import codecs
import re
import unicodedata

from avatar.extractors.edition.source import Source
from avatar.files import wide_encoding
from avatar.schemas.errors import AvatarError

SAMPLE = 20_000
DECLARED = re.compile(rb"(?:character set encoding: *|charset=[\"']?|encoding=[\"'])([\w-]+)", re.IGNORECASE)
# Files that declare one of these often hold Windows-1252, which agrees with the first two anyway.
DOUBTFUL_DECLARATIONS = ("ascii", "iso8859-1", "cp1252")
STRAY_BYTE = re.compile("[\udc80-\udcff]")
WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") for byte in range(128, 256)}
BINARY = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
LINE_END = re.compile("\r\r\n|\r\n|[\r\x0b\x85\u2028]")
ODD_SPACE = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
INVISIBLE = re.compile(
    "[\x00-\x08\x0c\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
PIECE = re.compile(r".{1,2000}(?=\s|\Z)|.{2000}", re.DOTALL)  # NFC is quadratic in a run of accents
COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
LIGATURE = re.compile("[\ufb00-\ufb06]")


def decode(data: bytes, filename: str) -> Source:
    encoding = wide_encoding(data)
    text = data.decode(encoding, "replace") if encoding else _decode_narrow(data)
    text = text.removeprefix("\ufeff")
    sample = text[:SAMPLE].rstrip("\x00")
    if len(BINARY.findall(sample)) > 2 + len(sample) // 50:
        raise AvatarError(f"{filename} is binary, not text. Give the book as plain text, HTML or EPUB.")
    if damaged := text.count("\ufffd"):
        warning = f"{damaged:,} characters of {filename} are damaged. Look for a copy saved as UTF-8."
        return Source(text, warnings=(warning,))
    return Source(text)


def normalise(text: str) -> str:
    text = LINE_END.sub("\n", text).replace("\u2029", "\n\n")
    text = INVISIBLE.sub("", ODD_SPACE.sub(" ", COLOUR_CODE.sub("", text)))
    text = LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return PIECE.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)


def _decode_narrow(data: bytes) -> str:
    text = data.decode("utf-8", "surrogateescape")
    stray = len(STRAY_BYTE.findall(text))
    if not stray:
        return text
    sound = len(text) - len(text.encode("ascii", "ignore")) - stray
    if sound > stray:  # UTF-8 with a few bytes pasted in from Windows
        return text.translate(WINDOWS_1252)
    if encoding := _declared_encoding(data):
        return data.decode(encoding, "replace")
    return data.decode("ascii", "surrogateescape").translate(WINDOWS_1252)


def _declared_encoding(data: bytes) -> str | None:
    match = DECLARED.search(data[:SAMPLE])
    if not match:
        return None
    try:
        name = codecs.lookup(match[1].decode()).name
        b"\xff".decode(name, "replace")  # refuses codecs that are not for text
    except (LookupError, UnicodeError):
        return None
    return None if name.startswith("utf") or name in DOUBTFUL_DECLARATIONS else name
