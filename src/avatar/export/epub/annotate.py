"""Adds the notes to an EPUB. Each link has a note of its own that links back, as a Kindle needs."""

from collections.abc import Iterator

from lxml import etree

from avatar.export.epub.alignment import Alignment, Run
from avatar.export.epub.markup import render_file
from avatar.export.epub.notes import names_ahead, previously
from avatar.export.epub.package import EPUB, OPF, XHTML, Package, href, linked, parse
from avatar.store.epub_marks import ADDED, LINK, NOTES, remove_marks
from avatar.story.view import Story, View
from avatar.text.labels import label_in

SCREEN = 1200  # characters in which a name is linked only once
LONGEST_NOTE = 4500  # characters; a Kobo shows none over 5,000
HEADINGS = {f"{XHTML}h{rank}" for rank in range(1, 7)}
BLOCKS = {f"{XHTML}{tag}" for tag in ("p", "div", "blockquote", "pre", "table", "ul", "ol", "dl")} | HEADINGS
NOT_AROUND_A_LINK = {"a", "button", "math", "textarea", "option", "nav"}
STYLE = f"""
a.{LINK} {{ color: inherit; text-decoration: none; border-bottom: 1px dotted gray; }}
a.{ADDED} {{ display: block; margin: 1em 0; text-align: center; text-indent: 0;
  font-size: small; font-style: italic; font-weight: normal; }}
"""

Note = tuple[str, etree._Element, str, str]  # the page, the link, whom or what it is about, and its text


def annotate(package: Package, story: Story) -> None:
    _remove_earlier_notes(package)
    alignment = Alignment({name: package.pages[name] for name in package.reading_order()}, story.text)
    links: list[tuple[Run, int, int, etree._Element]] = []
    annotated = set()
    for chapter in story.chapters:
        alignment.go_to(chapter)
        view = View(story, chapter.chapter - 1)
        if notes := [*_recap(alignment, view), *_names(alignment, view, links)]:
            _add_notes(package, story.language, chapter.chapter, notes)
            annotated |= {page for page, *_ in notes}
    for run, start, end, link in reversed(links):  # so that each finds the start of its run as it was
        _wrap(run, start, end, link)
    for head in (head for name in annotated for head in package.pages[name].iterfind("{*}head")):
        etree.SubElement(head, f"{XHTML}style", {"class": ADDED}).text = STYLE


def _recap(alignment: Alignment, view: View) -> Iterator[Note]:
    if (text := previously(view)) and (run := alignment.opening()):
        block = next((each for each in (run.parent, *run.parent.iterancestors()) if each.tag in BLOCKS), None)
        if block is None or not alignment.is_after_last_chapter(block) or _is_in_a_link(block):
            return
        link = _link(ADDED, label := label_in(view.story.language, "previously"))
        # Inside the heading, it leaves alone such styles as single out the paragraph that follows one.
        if (heading := block.getprevious()) is not None and heading.tag in HEADINGS:
            heading.append(link)
        else:
            block.addprevious(link)
        yield run.page, link, label, text


def _names(
    alignment: Alignment, view: View, links: list[tuple[Run, int, int, etree._Element]]
) -> Iterator[Note]:
    """The first link to someone in a chapter has their paragraph, and the others one line."""
    latest: dict[str, int] = {}
    for start, end, entry in names_ahead(view):
        if start - latest.get(entry.name, -SCREEN) < SCREEN or not (found := alignment.find(start, end)):
            continue
        run, first, last = found
        if not _is_in_a_link(run.parent):
            links.append((*found, link := _link(LINK, run.text[first:last])))
            yield run.page, link, entry.name, entry.description if entry.name in latest else entry.paragraph
            latest[entry.name] = start


def _is_in_a_link(element: etree._Element) -> bool:
    return any(
        etree.QName(each).localname in NOT_AROUND_A_LINK for each in (element, *element.iterancestors())
    )


def _link(kind: str, text: str) -> etree._Element:
    link = etree.Element(f"{XHTML}a", {"class": kind, f"{EPUB}type": "noteref"})
    link.text = text
    return link


def _wrap(run: Run, start: int, end: int, link: etree._Element) -> None:
    text = (run.element.tail if run.is_tail else run.element.text) or ""
    link.tail = text[end:]
    if run.is_tail:
        run.element.tail = text[:start]
        run.parent.insert(run.parent.index(run.element) + 1, link)
    else:
        run.element.text = text[:start]
        run.element.insert(0, link)


def _add_notes(package: Package, language: str, chapter: int, notes: list[Note]) -> None:
    """On a page for each chapter, so that a device which turns to a note shows no later one beside it."""
    key, rows = f"{NOTES}-{chapter}", []
    name = linked(f"{key}.xhtml", package.path)
    for number, (page, link, about, text) in enumerate(notes, 1):
        link.set("id", own := f"avatar-{chapter}-{number}")
        link.set("href", f"{href(name, page)}#n{number}")
        rows.append((f"n{number}", f"{href(page, name)}#{own}", about[:200], text[:LONGEST_NOTE]))
    package.add_page(
        key, parse(render_file("notes.xhtml", language, title=label_in(language, "notes"), notes=rows))
    )
    etree.SubElement(
        package.spine, f"{OPF}itemref", idref=key, linear="no", properties="rendition:layout-reflowable"
    )


def _remove_earlier_notes(package: Package) -> None:
    """The book may have been ingested from such an edition."""
    for parent, attribute in ((package.manifest, "id"), (package.spine, "idref")):
        for item in [each for each in parent.iterfind("{*}*") if each.get(attribute, "").startswith(NOTES)]:
            parent.remove(item)
            for held in (package.pages, package.files):
                held.pop(package.name_of(item), None)
    for page in package.pages.values():
        remove_marks(page)
