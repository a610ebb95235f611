"""A book that is one HTML page."""

import re

from avatar.extractors.edition.hidden import own_sheets, remove_hidden, style_rules
from avatar.extractors.edition.html_notes import mark_notes, remove_site_links
from avatar.extractors.edition.markup import parse_html, render
from avatar.extractors.edition.source import Omissions, Source
from avatar.schemas.errors import AvatarError

ERROR_HEADING = re.compile(
    r"(?:http )?(?:error )?[345]\d\d\b|(?:error|forbidden|sign in|log in)(?:$|\W{2}|:)"
    r"|(?:\w+ )?(?:not found|server error|unavailable)|access denied|too many requests|bad gateway"
    r"|just a moment\.|attention required|no ebook by",
    re.IGNORECASE,
)
LARGEST_ERROR_PAGE = 10_000  # characters of text


def read_html(html: str, filename: str, dropped: Omissions) -> Source:
    root = parse_html(html, filename)
    remove_hidden(root, style_rules(own_sheets(root)), dropped)
    remove_site_links([root], dropped)
    mark_notes({"": root})
    text = render(root)
    title = " ".join((root.findtext(".//title") or "").split())
    for heading in (title, text.lstrip().partition("\n")[0]):
        if len(text) < LARGEST_ERROR_PAGE and ERROR_HEADING.match(heading):
            raise AvatarError(
                f"{filename} is a web page that reports an error ({heading[:80]}), not a book. "
                "Check the address and download it again."
            )
    named = (meta for meta in root.iter("meta") if meta.get("name", "").lower() in ("author", "dc.creator"))
    return Source(text, title or None, next((meta.get("content") for meta in named), None))
