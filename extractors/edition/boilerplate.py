"""Project Gutenberg's header, footer and credits, in every era's wording."""

import re
from collections import Counter

from avatar.extractors.edition.headings import QUOTES
from avatar.extractors.edition.paragraphs import Paragraph, without
from avatar.extractors.edition.source import Source

FLAGS = re.IGNORECASE | re.MULTILINE
# A long title wraps the marker, so it runs to the closing stars if they come within two more lines.
START = re.compile(
    r"^[ \t]*\*{3} ?START\s+OF\s+(?:TH(?:E|IS)\s+)?(?:COPYRIGHTED\s+)?PROJECT\s+GUTENBERG"
    r"(?:(?:[^*\n]{1,300}\n){0,3}[^*\n]{0,300}\*{3,}|.*)",
    FLAGS,
)
SMALL_PRINT_END = re.compile(r"\*END[* ]THE\s+SMALL\s+PRINT!.*(?:\n.*\*END\*)?", FLAGS)
SMALL_PRINT_START = re.compile(r"^[ \t]*\*+ ?START\*+ ?THE\s+SMALL\s+PRINT", FLAGS)
END = re.compile(
    r"(?:^[ \t]*(?:\*{1,3} ?|(?-i:(?=E)))|(?<=\n\n)[ \t]*)"  # not where a sentence has merely wrapped
    r"(?:(?:THE )?END\s+OF\s+(?:TH(?:E|IS)\s+)?(?:COPYRIGHTED\s+)?PROJECT\s+GUTENBERG"
    r"|START:\s+FULL\s+LICENSE|THE\s+FULL\s+PROJECT\s+GUTENBERG\S*\s+LICENSE)",
    FLAGS,
)
TITLE_LINES = 500  # characters in which a file with no header may still give its title
LONGEST_HEADER = 30_000  # characters
BANNER = re.compile(
    r"Project\s+Gutenberg(?:['’]s)?\s+(?:E-?(?:text|book)|Edition)(?:\s+of|,)?\s+([^*\n]{1,300})",
    re.IGNORECASE,
)
MENTION = re.compile(
    r"project\s+gutenberg|gutenberg\.(?:org|net)|pgdp\.net|distributed\s+proofread", re.IGNORECASE
)
JARGON = re.compile(
    r"e-?text|e-?book|html|http|www|edit(?:or|ion)|transcri|volunteer|produced|licen[cs]e", re.IGNORECASE
)
CREDIT = re.compile(
    r"(?:This )?(?:[Ee]-?(?:text|[Bb]ook) (?:was )?)?(?i:produced|prepared|scanned|transcribed|digitized)"
    r"(?: and \w+)? (?:by:? (?:[A-Z]|an anonymous)|from the \d{4})"
)
LONGEST_CREDIT = 1500


def remove_frame(source: Source, dropped: Counter[str]) -> Source:
    """The text between the header and the footer, with the title and author that the header gives."""
    text, warnings = source.text, source.warnings
    marker = START.search(text)
    opening = marker or SMALL_PRINT_END.search(text, 0, LONGEST_HEADER)
    start = opening.end() if opening else 0
    closing = END.search(text, start) or SMALL_PRINT_START.search(text, start)
    end = closing.start() if closing else len(text)
    if marker and not closing:
        warnings += (
            "The file has a START marker but no END marker, so it may be cut off. Download it again.",
        )
    if closing and START.search(text, end):
        warnings += ("The file holds more than one book, and only the first was read. Split the file.",)
    dropped["header and licence"] += len(text) - (end - start)
    title, author = _credentials(text[: start or TITLE_LINES])
    return Source(text[start:end], title or source.title, author or source.author, warnings)


def remove_credits(paragraphs: list[Paragraph], dropped: Counter[str]) -> list[Paragraph]:
    """Drop the volunteers' credit that opens the text, and their notes that name the project."""
    credits = {
        index
        for index, paragraph in enumerate(paragraphs)
        if len(paragraph.text) < LONGEST_CREDIT
        and (_is_volunteers_note(paragraph.text) or (index == 0 and CREDIT.match(paragraph.text)))
    }
    dropped["credits"] += sum(len(paragraphs[index].text) for index in credits)
    return without(paragraphs, credits)


def _is_volunteers_note(text: str) -> bool:
    """A character may speak of the project too, so its name alone is not enough."""
    lower = text.lower()
    if "gutenberg" not in lower and "proofread" not in lower:
        return False
    return bool(MENTION.search(text) and JARGON.search(text)) and text[0] not in QUOTES


def split_banner(line: str) -> tuple[str | None, str | None]:
    """The title and author in a line such as "The Project Gutenberg eBook of TITLE, by AUTHOR"."""
    banner = BANNER.search(line)
    title, *author = re.split(r",? by ", banner[1] if banner else line, maxsplit=1)
    return title.strip(" ,") or None, author[0].strip(" .") if author else None


def _credentials(header: str) -> tuple[str | None, str | None]:
    title, author = split_banner(header) if BANNER.search(header) else (None, None)
    return _field(header, "Title") or title, _field(header, "Author") or author


def _field(header: str, name: str) -> str | None:
    """A field's first line. The lines below it hold a subtitle or further authors."""
    match = re.search(rf"^ {{0,8}}{name}: *(\S.*)", header, re.MULTILINE)
    return match[1].strip() if match else None
