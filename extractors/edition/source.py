"""What a file holds, whatever its format, and the limits on it."""

from dataclasses import dataclass

MAX_FILE_BYTES = 200_000_000  # pictures make an EPUB large
MAX_TEXT_BYTES = 30_000_000  # a text or HTML file, or the unpacked documents of an EPUB
MAX_LINES = 1_000_000
MAX_EPUB_DOCUMENTS = 20_000
MAX_NESTING = 200  # of HTML elements


@dataclass(frozen=True)
class Source:
    """Plain text with LF line ends. Blank lines show how much space the edition leaves."""

    text: str
    title: str | None = None
    author: str | None = None
    warnings: tuple[str, ...] = ()
