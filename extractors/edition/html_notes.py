"""Finds the footnotes, author's notes and rows of links in HTML that does not say what they are."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from lxml import etree

from avatar.extractors.edition.headings import parse_heading
from avatar.extractors.edition.markup import HEADINGS, blank, block_of, is_raised, text_of
from avatar.extractors.edition.navigation import target
from avatar.extractors.edition.source import Omissions

MOST_LINKS = 12  # in a row
MARK = re.compile(r"[\[(]?(?:\d{1,4}|[*†‡§]{1,3}|[a-z]|[ivx]{1,5})[\])]?\.?")
AUTHORS_LABEL = re.compile(
    r"(?i)(?:(?:chapter |end )*notes?(?: for the chapter)?|chapter summary|summary for the chapter"
    r"|author['’]?s['’]? notes?|a note from .{1,40}|a/n):?"
)
POINTER = re.compile(r"(?i)\(?see the end of the (?:chapter|work) for (?:more )?notes\.?\)?")


def mark_notes(documents: Mapping[str, etree._Element]) -> None:
    """A note may be in another document than its mark."""
    anchors = {
        (name, key): each
        for name, root in documents.items()
        for each in root.iter()
        if (key := each.get("id") or each.get("name"))
    }
    for name, root in documents.items():
        _mark_authors_notes(root)
        marks = set()
        for element in root.iter("a", "sup"):
            label = text_of(element)
            if not MARK.fullmatch(label) or (block := block_of(element)).tag in ("li", "td", "body"):
                continue
            note = anchors.get(target(element.get("href", ""), name)) if element.get("href") else None
            opening = next(filter(None, map(str.strip, map(str, block.itertext()))), "").strip("[(")
            is_link = note is not None and block_of(note).tag not in HEADINGS
            if opening in (label, label.strip("[(")):
                if is_raised(element) and label.strip(".") in marks:
                    block.set("role", "doc-footnote")
            elif note is not None and is_link and (is_raised(element) or _opens_with(note, label)):
                element.set("role", "doc-noteref")
                _whole_note(note).set("role", "doc-footnote")
            elif element.tag == "sup" and not label.isalpha() and not _follows_a_number(element):
                element.set("role", "doc-noteref")
                marks.add(label)


def _whole_note(anchor: etree._Element) -> etree._Element:
    """Never a whole document or section, wherever a broken link may lead."""
    block = block_of(anchor)
    return block if block.tag not in ("body", "section") and len(block) < 30 else etree.Element("none")


def _opens_with(note: etree._Element, label: str) -> bool:
    return text_of(block_of(note)).lstrip("[(").startswith(label.strip("[()]."))


def _follows_a_number(element: etree._Element) -> bool:
    """As an exponent does."""
    before, parent = element.getprevious(), element.getparent()
    text = before.tail if before is not None else parent.text if parent is not None else ""
    return bool(re.search(r"(?:\d|\b[a-z])$", text or ""))


def _mark_authors_notes(root: etree._Element) -> None:
    """A label such as "Chapter Notes", and the quotation that follows it."""
    for element in root.iter("p", "b", "strong", "div", *HEADINGS):
        following = element.getnext()
        if len(element) > 3 or len(label := text_of(element)) > 60:
            continue
        if POINTER.fullmatch(label):
            element.set("role", "author-note")
        elif following is not None and following.tag == "blockquote" and AUTHORS_LABEL.fullmatch(label):
            for each in (element, following):
                each.set("role", "author-note")


def remove_site_links(roots: Iterable[etree._Element], dropped: Omissions) -> None:
    """Blocks that hold nothing but links, and come again from chapter to chapter."""
    blocks = defaultdict(list)
    for root in roots:
        for block in dict.fromkeys(block_of(link) for link in root.iter("a") if link.get("href")):
            if len(block) > MOST_LINKS or block.tag in HEADINGS or parse_heading(text := text_of(block)):
                continue
            linked = "".join(text_of(link) for link in block.iter("a") if link.get("href"))
            if (letters := _letters(text)) and letters == _letters(linked) and not MARK.fullmatch(text):
                blocks[letters].append(block)
    for alike in blocks.values():
        leads_out = all(link.get("href", "").startswith("http") for link in alike[0].iter("a"))
        if len(alike) > (1 if leads_out else 2):
            for block in alike:
                dropped.note("site notices", blank(block))


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))
