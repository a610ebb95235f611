"""HTML to the plain text that an edition would print: higher headings get more space above."""

import re
from html import escape

from lxml import etree

from avatar.extractors.edition.headings import CHAPTER, parse_heading
from avatar.extractors.edition.source import LISTED_GAP, MAX_NESTING
from avatar.schemas.errors import AvatarError

SPACE_ABOVE = {"h1": 12, "h2": 8, "h3": 5, "h4": 3, "h5": 2, "h6": 2}
HEADINGS = tuple(SPACE_ABOVE)
LISTED = "data-listed"  # on a heading that the book's table of contents leads to
SPACE_ABOVE_DOCUMENT = 3  # an EPUB often starts a document for each chapter
BLOCKS = {
    *SPACE_ABOVE,
    *("p", "div", "pre", "blockquote", "section", "article", "header", "footer", "aside", "nav", "center"),
    *("table", "tr", "ul", "ol", "li", "dl", "dt", "dd", "hr", "address", "body"),
}
UNSEEN = {"head", "script", "style", "template", "svg", "noscript", "button", "select"}
ITALICS = {"i", "em"}
# Classes and roles that mark what is not story, and the note that a text edition would use for it.
NOTES = {
    **dict.fromkeys(("pagenum", "pageno", "pagebreak", "doc-pagebreak"), "Page"),
    **dict.fromkeys(("caption", "figcaption"), "Illustration"),
    **dict.fromkeys(("footnote", "fnanchor", "noteref", "doc-noteref", "doc-footnote"), "Footnote"),
    **dict.fromkeys(("endnote", "rearnote", "doc-endnote", "footnotes"), "Footnote"),
    **dict.fromkeys(("author-note", "authors-note", "authornote", "author-note-portlet"), "Author's note"),
    **dict.fromkeys(("transnote", "tnote"), "Transcriber's note"),
}


def parse_html(html: str, filename: str) -> etree._Element:
    # This parser leaves <title/> and <script/> open, though XHTML allows them.
    html = re.sub(r"<(title|script|style)\b[^<>]*/>", "", html)
    html = re.sub(
        r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)", lambda section: escape(section[1]), html
    )  # it drops these
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(html.encode(), parser)
    if root is None:
        return etree.Element("html")
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_NESTING:
            raise AvatarError(
                f"{filename} nests HTML more than {MAX_NESTING} deep. Save the book as plain text instead."
            )
    return root


def text_of(element: etree._Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())


def render(root: etree._Element) -> str:
    page = _Page()
    page.add(root, preformatted=False)
    page.end_paragraph()
    return "".join(page.output)


class _Page:
    def __init__(self) -> None:
        self.output: list[str] = []
        self.pending: list[str] = []
        self.space = SPACE_ABOVE_DOCUMENT
        self.italic = False

    def add(self, element: etree._Element, preformatted: bool) -> None:
        tag = str(element.tag)
        if tag in UNSEEN:
            return
        if tag in BLOCKS:
            self.end_paragraph()
            self.space = max(self.space, SPACE_ABOVE.get(tag, 1)) + LISTED_GAP * (LISTED in element.attrib)
        if note := _note_for(element):
            words = re.sub(r"[\s\[\]]+", " ", "".join(map(str, element.itertext())))
            self.pending.append(f"[{note}: {words}]")
        elif tag == "img":
            self.pending.append(_pictured_words(element))
        elif tag in ITALICS and not self.italic and not any(child.tag in BLOCKS for child in element):
            self.add_italics(element, preformatted)
        else:
            self.pending.append({"br": "\n", "td": " ", "th": " "}.get(tag, ""))
            self.add_content(element, preformatted or tag == "pre")
        if tag in BLOCKS:
            self.end_paragraph(keep_spaces=tag == "pre")

    def add_content(self, element: etree._Element, preformatted: bool) -> None:
        self.add_text(element.text, preformatted)
        for child in element:
            self.add(child, preformatted)
            self.add_text(child.tail, preformatted)

    def add_italics(self, element: etree._Element, preformatted: bool) -> None:
        self.italic, start = True, len(self.pending)
        self.add_content(element, preformatted)
        inner = "".join(self.pending[start:])
        if words := inner.strip():
            self.pending[start:] = [inner.replace(words, f"_{words}_", 1)]
        self.italic = False

    def add_text(self, text: str | None, preformatted: bool) -> None:
        if text:
            self.pending.append(text if preformatted else re.sub(r"\s+", " ", text))

    def end_paragraph(self, keep_spaces: bool = False) -> None:
        text = "".join(self.pending)
        self.pending.clear()
        if text.strip():
            lines = text.split("\n") if keep_spaces else [line.strip() for line in text.split("\n")]
            self.output.append("\n" * (self.space + 1) + "\n".join(lines).strip("\n"))
            self.space = 1


def _note_for(element: etree._Element) -> str | None:
    names = " ".join(element.get(attribute, "") for attribute in ("class", "role", "epub:type"))
    return next((NOTES[name] for name in (str(element.tag), *names.lower().split()) if name in NOTES), None)


def _pictured_words(image: etree._Element) -> str:
    """The letter that a decorated capital stands for, or the words of a heading that is a picture."""
    words = " ".join(image.get("alt", "").split())
    block = next(image.iterancestors(*BLOCKS), image)
    heading = parse_heading(words)
    is_heading = (block.tag in HEADINGS and words[:1].isupper()) or (heading and heading.label == CHAPTER)
    is_file = re.search(r"(?i)\.(?:jpe?g|png|gif|svg)$|^(?:image|illustration|ornament|decorat)", words)
    return (
        words
        if re.fullmatch(r"\W?[A-Z]", words)
        or (is_heading and not is_file and len(block) < 9 and not text_of(block))
        else ""
    )
