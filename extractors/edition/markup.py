"""HTML to the plain text that an edition would print: higher headings get more space above."""

import re
from html import escape

from lxml import etree

from avatar.extractors.edition.headings import BYLINE, CHAPTER, LONGEST_TITLE, parse_heading
from avatar.extractors.edition.source import LISTED_GAP, MAX_NESTING, SPACE_ABOVE
from avatar.schemas.errors import AvatarError

HEADINGS = tuple(SPACE_ABOVE)
LISTED = "data-listed"  # on a heading that the book's table of contents leads to
BLANK_LINES = "data-blank-lines"  # on a rule that stands for empty paragraphs or a new page
MOST_BLANK_LINES = 4
SPACE_ABOVE_DOCUMENT = 3  # an EPUB often starts a document for each chapter
BLOCKS = {
    *SPACE_ABOVE,
    *("p", "div", "pre", "blockquote", "section", "article", "header", "footer", "aside", "nav", "center"),
    *("table", "tr", "ul", "ol", "li", "dl", "dt", "dd", "hr", "address", "body", "hgroup"),
}
UNSEEN = {"head", "script", "style", "template", "svg", "noscript", "button", "select"}
ITALICS = {"i", "em"}
# Classes and roles that mark what is not story, and the note that a text edition would use for it.
NOTES = {
    **dict.fromkeys(("pagenum", "pageno", "pagebreak", "doc-pagebreak"), "Page"),
    **dict.fromkeys(("caption", "figcaption"), "Illustration"),
    **dict.fromkeys(("footnote", "fnanchor", "noteref", "doc-noteref", "doc-footnote"), "Footnote"),
    **dict.fromkeys(("endnote", "rearnote", "doc-endnote", "footnotes"), "Footnote"),
    **dict.fromkeys(("endnotes", "rearnotes", "doc-endnotes"), "Footnote"),
    **dict.fromkeys(("author-note", "authors-note", "authornote", "author-note-portlet"), "Author's note"),
    **dict.fromkeys(("transnote", "tnote"), "Transcriber's note"),
}
REFERENCES = {"fnanchor", "noteref", "doc-noteref"}
CDATA = re.compile(r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)")
PAGE_NUMBER = re.compile(
    r"\D{0,8}\d+\D{0,3}|\W*(?:(?i:p|pg|page)\W+[ivxlcIVXLC]+|(?:c?l?x{0,3}|x[cl])(?:i[xv]|v?i{0,3}))\W*|[\[({].{0,12}[\])}]|[IVXL]{2,}"
)


def parse_html(html: str, filename: str) -> etree._Element:
    # This parser leaves <title/> and <script/> open, though XHTML allows them.
    html = re.sub(r"<(title|script|style)\b[^<>]*/>", "", html)
    html = CDATA.sub(lambda section: escape(section[1]), html)  # it drops these
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(html.encode(), parser)
    if root is None:
        return etree.Element("html")
    check_nesting(root, filename)
    etree.strip_elements(root, "rt", "rp", "rtc", with_tail=False)  # the readings above words
    _join_titles(root)
    return root


def check_nesting(root: etree._Element, filename: str) -> None:
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_NESTING:
            raise AvatarError(
                f"{filename} nests more than {MAX_NESTING} deep. Save the book as plain text instead."
            )


def _join_titles(root: etree._Element) -> None:
    """A number and a title that the markup groups are one heading."""
    for heading in list(root.iter(*HEADINGS)):
        group, below = heading.getparent(), heading.getnext()
        if group is not None and group.tag == "hgroup" and len(group) < 5:
            parts = list(group)
        elif below is not None and {"title", "subtitle", "doc-subtitle"} & _names(below, "role", "epub:type"):
            parts = [heading, below]
        else:
            continue
        lines = [" ".join(render(part).split()) for part in parts]
        is_book_title = heading.tag == "h1" and not any(map(parse_heading, lines))
        is_title_page = any(map(BYLINE.match, lines)) or is_book_title
        if text_of(heading) and not is_title_page and sum(map(len, lines)) < 2 * LONGEST_TITLE:
            for part in parts:
                blank(part)
            heading.text = re.sub("[\x00-\x1f\ufffe\uffff]", "", joined_heading(lines))


def joined_heading(lines: list[str]) -> str:
    first, *rest = [line for line in lines if line] or [""]
    return " ".join([first + ":" * bool(rest and first[-1].isalnum()), *rest])


def blank(element: etree._Element) -> str:
    """Takes an element's words out and returns them. Links may still lead to it."""
    words, element.text = text_of(element), None
    for inner in element.iterdescendants():
        inner.text = inner.tail = None
    return words


def text_of(element: etree._Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())


def block_of(element: etree._Element) -> etree._Element:
    return element if element.tag in BLOCKS else next(element.iterancestors(*BLOCKS), element)


def is_raised(mark: etree._Element) -> bool:
    return any(each.tag == "sup" for each in (mark, *mark, *mark.iterancestors("sup")))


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
        if BLANK_LINES in element.attrib:
            self.space = max(self.space, min(self.space + 1, MOST_BLANK_LINES))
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


def _names(element: etree._Element, *attributes: str) -> set[str]:
    return set(" ".join(element.get(attribute, "") for attribute in attributes).lower().split())


def _note_for(element: etree._Element) -> str | None:
    names = {str(element.tag), *_names(element, "class", "role", "epub:type")}
    note = next((NOTES[name] for name in NOTES if name in names), None) if names & NOTES.keys() else None
    if note == "Page":
        return note if _is_page_number(element) else None
    return None if names & REFERENCES and _is_linked_word(element) else note


def _is_page_number(mark: etree._Element) -> bool:
    """Some publishers wrap the mark around the page's first word, or put its class on a whole section."""
    words = text_of(mark)
    label = mark.get("title") or mark.get("aria-label")
    printed, named = re.findall(r"\d+", words), re.findall(r"\d+", label or "")
    heading = parse_heading(words)
    is_heading = mark.tag in HEADINGS or (heading and heading.label == CHAPTER)
    if is_heading or (printed and named and printed != named):
        return False
    return words == label or bool(PAGE_NUMBER.fullmatch(words))


def _is_linked_word(link: etree._Element) -> bool:
    """As when every name in the story leads to a note on that person."""
    words = text_of(link)
    is_mark = re.fullmatch(r"[a-z]|[ivx]+|(?i:notes?|fn)?[\W\d]*|[\[(（].*|\w\d+\W?", words)
    return not (is_raised(link) or is_mark)


def _pictured_words(image: etree._Element) -> str:
    """The letter that a decorated capital stands for, or the words of a heading that is a picture."""
    words = " ".join(image.get("alt", "").split())
    block = block_of(image)
    heading = parse_heading(words)
    is_heading = (block.tag in HEADINGS and words[:1].isupper()) or (heading and heading.label == CHAPTER)
    is_file = re.search(r"(?i)\.(?:jpe?g|png|gif|svg)$|^(?:image|illustration|ornament|decorat)", words)
    stands_alone = is_heading and not is_file and len(block) < 9 and not text_of(block)
    return words if re.fullmatch(r"\W?[A-Z]", words) or stands_alone else ""
