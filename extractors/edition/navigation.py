"""An EPUB's own table of contents: its nav document, or else its NCX."""

import posixpath
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from avatar.extractors.edition.archive import Archive
from avatar.extractors.edition.charset import decode
from avatar.extractors.edition.headings import CHAPTER, LONGEST_TITLE, parse_heading, words_of
from avatar.extractors.edition.markup import BLOCKS, HEADINGS, LISTED, block_of, parse_html, text_of


class Entry(NamedTuple):
    label: str
    document: str
    fragment: str
    children: list["Entry"]


def target(href: str, beside: str) -> tuple[str, str]:
    """The document and fragment that a link in another document leads to."""
    path, _, fragment = href.partition("#")
    document = posixpath.normpath(posixpath.join(posixpath.dirname(beside), unquote(path)))
    return document if path else beside, unquote(fragment)


def read_contents(archive: Archive, package: etree._Element, folder: str) -> list[Entry]:
    items = list(package.iterfind(".//{*}item"))
    for item in (each for each in items if "nav" in each.get("properties", "").split()):
        name = target(item.get("href", ""), f"{folder}/" if folder else "")[0]
        navs = parse_html(decode(archive.unpack(name), name).text, archive.filename).findall(".//nav")
        for nav in [each for each in navs if "toc" in each.get("epub:type", "toc").split()][:1]:
            if entries := _from_nav(nav, name):
                return entries
    for item in (each for each in items if each.get("media-type") == "application/x-dtbncx+xml"):
        name = target(item.get("href", ""), f"{folder}/" if folder else "")[0]
        maps = archive.xml(name).iterfind("{*}navMap")
        return [entry for points in maps for entry in _from_ncx(points, name)]
    return []


def _from_nav(parent: etree._Element, name: str) -> list[Entry]:
    return [
        Entry(text_of(link), *target(link.get("href", ""), name), _from_nav(item, name))
        for item in parent.findall("*/li")
        for link in list(item.iter("a", "span"))[:1]
    ]


def _from_ncx(parent: etree._Element, name: str) -> list[Entry]:
    return [
        Entry(
            " ".join((point.findtext("{*}navLabel/{*}text") or "").split()),
            *target(content.get("src", ""), name),
            _from_ncx(point, name),
        )
        for point in parent.iterfind("{*}navPoint")
        for content in point.findall("{*}content")[:1]
    ]


def _chapters(entries: list[Entry]) -> Iterator[Entry]:
    """With the parts that hold them, and without their own sections."""
    are_mostly_parts = 2 * sum(bool(each.children) for each in entries) >= len(entries)
    for entry in entries:
        yield entry
        own, *inner = (parse_heading(each.label) for each in (entry, *entry.children))
        holds_chapters = any(each and each.label == CHAPTER for each in inner) or (own and own.is_part)
        may_be_part = are_mostly_parts or len(inner) > len(entries)
        is_titled = any(each is None or each.title for each in inner) and may_be_part
        if holds_chapters or (is_titled and not (own and own.label == CHAPTER)):
            yield from _chapters(entry.children)


def mark_headings(documents: Mapping[str, etree._Element], entries: list[Entry]) -> None:
    """Marks each entry's heading, writing in its label where there is none."""
    listed = [each for each in _chapters(entries) if each.document in documents and each.label]
    if len(listed) < 2:
        return
    orders = {name: list(root.iter()) for name, root in documents.items()}
    places = {
        (name, each.get("id") or each.get("name")): n
        for name in orders
        for n, each in enumerate(orders[name])
    }
    # A part that leads to its first chapter gives way to it.
    for key, entry in {(each.document, each.fragment): each for each in listed}.items():
        order = orders[entry.document]
        bodies = (n for n, each in enumerate(order) if each.tag == "body")
        start = places.get(key) if entry.fragment else next(bodies, None)
        if start is not None:
            _mark(order, start, entry.label)


def _mark(order: list[etree._Element], start: int, label: str) -> None:
    anchor = order[start]
    outer = block_of(anchor)
    if anchor.tag not in BLOCKS and text_of(outer) and _is_leaf(outer):
        first: etree._Element | None = outer
    else:
        first = next((each for each in order[start : start + 200] if _is_leaf(each) and text_of(each)), None)
    printed, wanted = words_of(text_of(first)) if first is not None else [], words_of(label)
    agrees = printed and (set(printed) <= set(wanted) or set(wanted) <= set(printed))
    if first is None or not (first.tag in HEADINGS or (agrees and len(text_of(first)) < LONGEST_TITLE)):
        first = etree.Element("h2")
        first.text = label
        if anchor.tag == "body":
            first.tail, anchor.text = anchor.text, None
            anchor.insert(0, first)
        else:
            anchor.addprevious(first)
    first.set(LISTED, "")


def _is_leaf(element: etree._Element) -> bool:
    return element.tag in BLOCKS - {"body"} and next(element.iterdescendants(*BLOCKS), None) is None
