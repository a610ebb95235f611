"""Tells a whole book from the other things that a server may send with status 200."""

import codecs
import re

_WEB_PAGE = re.compile(
    r"\s*<(?:!doctype|!--|\?xml|(?:html|head|body|title|meta|script|div|h1|p)\b)", re.IGNORECASE
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_START = re.compile(r"\*\*\*\s*START\s+OF\s+TH(?:E|IS)\s+PROJECT\s+GUTENBERG", re.IGNORECASE)
_END = re.compile(
    r"\*\*\*\s*END\s+OF\s+TH(?:E|IS)\s+PROJECT\s+GUTENBERG|\nEnd of (?:the )?Project Gutenberg", re.IGNORECASE
)


def find_fault(body: bytes) -> str | None:
    """What is wrong, worded to follow the server's name; None for a usable text."""
    wide = body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = body.decode("utf-16" if wide else "utf-8-sig", "replace")
    if not text.strip():
        return "sent an empty file"
    if _is_binary(text[:8192]):
        return "sent a binary file, not text"
    if _WEB_PAGE.match(text):
        return "sent an HTML page, not the book's text"
    start = _START.search(text)
    if start and not _END.search(text, start.end()):
        return "sent a text that is cut off before its END marker"
    return None


def _is_binary(opening: str) -> bool:
    # Undecodable bytes prove nothing, since older books use 8-bit character sets.
    return "\0" in opening or opening.startswith("%PDF") or len(_CONTROL.findall(opening)) > len(opening) / 50
