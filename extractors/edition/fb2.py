"""A FictionBook, by way of the HTML that its sections stand for."""

import re
from html import escape, unescape

from lxml import etree

from avatar.extractors.edition.charset import decode
from avatar.extractors.edition.html_notes import mark_notes
from avatar.extractors.edition.markup import blank, check_nesting, joined_heading, render, text_of
from avatar.extractors.edition.source import MAX_EPUB_DOCUMENTS, MAX_TEXT_BYTES, Source, too_large
from avatar.schemas.errors import AvatarError

PICTURE = re.compile(rb"<binary\b[^<>]*>[^<]*</binary>")
# Many files use HTML's entities, or a bare ampersand, though XML allows neither.
LOOSE_ENTITY = re.compile(r"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#\w{1,8};)(?:\w{1,30};)?")
TAGS = {
    **dict.fromkeys(("p", "subtitle", "text-author", "date", "stanza"), "p"),
    **dict.fromkeys(("body", "section", "poem", "cite", "epigraph", "annotation", "title"), "div"),
    **{tag: tag for tag in ("a", "sup", "table", "tr", "td", "th")},
    "emphasis": "i",
    "empty-line": "hr",
}
NOTE_BODIES = ("notes", "comments", "footnotes")


def read_fb2(data: bytes, filename: str) -> Source:
    data = PICTURE.sub(b"", data)
    if len(data) > MAX_TEXT_BYTES:
        raise too_large(f"{filename} holds more than {MAX_TEXT_BYTES // 10**6} MB of text")
    source = decode(data, filename)
    root = _parse(source.text, filename)
    about = root.find("description/title-info")
    title = None if about is None else about.findtext("book-title")
    author = None if about is None else _name(about.find("author"))
    page = etree.Element("html")
    for body in root.findall("body"):
        if len(page) and body.get("name", "").lower() in NOTE_BODIES:
            body.set("role", "doc-footnote")
        else:
            _head_sections(body)
        page.append(body)
    for element in list(page.iterdescendants()):
        _as_html(element)
    mark_notes({"": page})
    return Source(render(page), title, author, source.warnings)


def _parse(text: str, filename: str) -> etree._Element:
    """From the root on, so that no DOCTYPE is read."""
    if (start := text.find("<FictionBook")) < 0:
        raise AvatarError(f"{filename} holds no FictionBook. Unpack it, and look at what it holds.")
    text = text[start:]
    text = LOOSE_ENTITY.sub(lambda found: found[1] or escape(unescape(found[0])), text)
    text = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f]", "", text)
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities=False, huge_tree=True)
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise AvatarError(f"{filename} is damaged or cut off ({error!s:.80}). Download it again.") from error
    check_nesting(root, filename)
    for element in root.iter():
        element.tag = str(element.tag).rpartition("}")[2]
    if sum(1 for _ in root.iter("section")) > MAX_EPUB_DOCUMENTS:
        raise too_large(f"{filename} has more than {MAX_EPUB_DOCUMENTS:,} sections")
    return root


def _name(author: etree._Element | None) -> str | None:
    if author is None:
        return None
    names = (author.findtext(part) for part in ("first-name", "middle-name", "last-name"))
    return " ".join(filter(None, names)) or author.findtext("nickname")


def _head_sections(body: etree._Element) -> None:
    """A section's depth is its heading's level. Where none has a title, they are numbered."""
    if body.find(".//section/title") is None and len(sections := body.findall("section")) > 1:
        for number, section in enumerate(sections, 1):
            section.insert(0, title := etree.Element("title"))
            title.text = str(number)
    for title in body.findall(".//section/title"):
        for link in title.iter("a"):
            if link.get("type") == "note":
                blank(link)
        lines = [text_of(line) for line in title] or [text_of(title)]
        depth = sum(1 for _ in title.iterancestors("section"))
        del title[:]
        title.tag, title.text = f"h{min(depth + 1, 6)}", joined_heading(lines)


def _as_html(element: etree._Element) -> None:
    tag = str(element.tag)
    if tag == "v":
        element.tail = None
        etree.SubElement(element, "br")
    elif tag == "a":
        links = (value for name, value in element.items() if str(name).endswith("href"))
        element.set("href", next(links, ""))
        element.set("role", "doc-noteref" if element.get("type") == "note" else "")
    elif tag == "annotation":
        element.set("role", "author-note")
    element.tag = tag if re.fullmatch("h[2-6]|br", tag) else TAGS.get(tag, "span")
