"""What a file holds, whatever its format, and the limits on it."""

from dataclasses import dataclass

MAX_FILE_BYTES = 200_000_000  # pictures make an EPUB, FB2, DOCX or PDF large
MAX_TEXT_BYTES = 30_000_000  # a text or HTML file, or the unpacked documents or pages of the others
MAX_LINES = 1_000_000
MAX_EPUB_DOCUMENTS = 20_000
MAX_PAGES = 20_000
MAX_NESTING = 200  # of HTML or XML elements
SPACE_ABOVE = {"h1": 12, "h2": 8, "h3": 5, "h4": 3, "h5": 2, "h6": 2}  # in blank lines
LISTED_GAP = 30  # blank lines that mark a heading of the book's own table of contents


@dataclass(frozen=True)
class Source:
    """Plain text with LF line ends. Blank lines show how much space the edition leaves."""

    text: str
    title: str | None = None
    author: str | None = None
    warnings: tuple[str, ...] = ()
