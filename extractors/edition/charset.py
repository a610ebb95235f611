"""Bytes to Unicode, and Unicode to one spelling."""

import re
import unicodedata

from avatar import files
from avatar.extractors.edition.source import Source
from avatar.schemas.errors import AvatarError

SAMPLE = 20_000
DECLARED = re.compile(rb"(?m)^Character set encoding: *(ISO-8859-(?:[2-9]|1[3-6]))\b")  # by Project Gutenberg
STRAY_BYTE = re.compile("[\udc80-\udcff]")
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
    declared = DECLARED.search(data[:SAMPLE])
    text = files.decode(_without_strays(data), declared and ["utf-8", declared[1].decode()])
    sample = text[:SAMPLE].rstrip("\x00")
    if len(BINARY.findall(sample)) > 2 + len(sample) // 50:
        raise AvatarError(
            f"{filename} is binary, not text. Give the book as text, HTML, EPUB, FB2, DOCX or PDF."
        )
    if damaged := text.count("\ufffd"):
        warning = f"{damaged:,} characters of {filename} are damaged. Look for a copy saved as UTF-8."
        return Source(text, warnings=(warning,))
    return Source(text)


def normalise(text: str) -> str:
    text = LINE_END.sub("\n", text).replace("\u2029", "\n\n")
    text = INVISIBLE.sub("", ODD_SPACE.sub(" ", COLOUR_CODE.sub("", text)))
    text = LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return PIECE.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)


def _without_strays(data: bytes) -> bytes:
    """One byte pasted in from Windows would have a whole book of UTF-8 taken for something else."""
    text = data.decode("utf-8", "surrogateescape")
    strays = len(STRAY_BYTE.findall(text))
    if not 0 < 2 * strays < len(text) - len(text.encode("ascii", "ignore")):
        return data
    text = STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) - 0xDC00]).decode("cp1252", "replace"), text)
    return text.encode()
