"""What a file holds, whatever its format, the limits on it, and what is left out of the story."""

from collections import Counter
from dataclasses import dataclass

from avatar.schemas.book import Omission
from avatar.schemas.errors import AvatarError

MAX_FILE_BYTES = 200_000_000  # pictures make an EPUB, FB2, DOCX or PDF large
MAX_TEXT_BYTES = 30_000_000  # a text or HTML file, or the unpacked documents or pages of the others
MAX_LINES = 1_000_000
MAX_EPUB_DOCUMENTS = 20_000
MAX_PAGES = 20_000
MAX_NESTING = 200  # of HTML or XML elements
SPACE_ABOVE = {"h1": 12, "h2": 8, "h3": 5, "h4": 3, "h5": 2, "h6": 2}  # in blank lines
LISTED_GAP = 30  # blank lines that mark a heading of the book's own table of contents
MOST_LISTED = 1000
OPENING = 80  # characters
UNLISTED = ("page markers", "headings", "illustrations")


@dataclass(frozen=True)
class Source:
    """Plain text with LF line ends. Blank lines show how much space the edition leaves."""

    text: str
    title: str | None = None
    author: str | None = None
    warnings: tuple[str, ...] = ()


def too_large(how: str) -> AvatarError:
    return AvatarError(f"{how}. Split it into single books.")


class Omissions(Counter[str]):
    """Characters by reason, and a list of the passages among them."""

    def __init__(self) -> None:
        super().__init__()
        self.listed: list[Omission] = []

    def note(self, reason: str, text: str, characters: int | None = None) -> None:
        size = len(text) if characters is None else characters
        self[reason] += size
        if size and reason not in UNLISTED and len(text.split()) > 2 and len(self.listed) < MOST_LISTED:
            opening = " ".join(text[: 2 * OPENING].split())[:OPENING]
            self.listed.append(Omission(reason=reason, characters=size, opening=opening))
