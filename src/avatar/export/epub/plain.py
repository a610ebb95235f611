"""A plain EPUB 3 of a book's text, with a page for each chapter."""

import uuid
from collections.abc import Sequence

from lxml import etree

from avatar.export.epub.markup import now, render_file
from avatar.export.epub.package import CONTAINER, OPF, Package, parse
from avatar.store.book import digest
from avatar.store.epub_marks import CHAPTER, CHAPTER_COUNT
from avatar.story.view import Story
from avatar.text.letters import letters_of

PATH = "EPUB/package.opf"
LONGEST_HEADING = 200  # characters


def plain_package(story: Story) -> Package:
    language, identifier = story.language, uuid.uuid5(uuid.NAMESPACE_OID, digest(story.text)).urn
    about = {
        "title": story.title,
        "author": story.files.manifest.author,
        "modified": now(),
        "identifier": identifier,
    }
    package = Package(
        {
            CONTAINER: render_file("container.xml", language, path=PATH).encode(),
            PATH: render_file(
                "package.opf", language, count_name=CHAPTER_COUNT, count=story.end, **about
            ).encode(),
        }
    )

    def add(
        key: str, title: str, matter: Sequence[str], headings: Sequence[str] = (), body: Sequence[str] = ()
    ) -> None:
        if matter or body:
            parts = {"matter": matter, "headings": headings, "body": body}
            package.add_page(
                key, parse(render_file("text.xhtml", language, title=title, attribute=CHAPTER, **parts))
            )
            etree.SubElement(package.spine, f"{OPF}itemref", idref=key)

    place = 0
    for chapter in story.chapters:
        before = _paragraphs(story.text[place : chapter.start])
        cut = _heading_start(before, chapter.title)
        add(f"before-{chapter.chapter}", story.title, before[:cut])
        body = _paragraphs(story.text[chapter.start : chapter.end])
        add(f"chapter-{chapter.chapter}", chapter.title, [], before[cut:], body)
        place = chapter.end
    add("after", story.title, _paragraphs(story.text[place:]))
    entries = [(each.title, f"chapter-{each.chapter}.xhtml", ()) for each in story.chapters]
    package.add_page(
        "nav", parse(render_file("nav.xhtml", language, title=story.title, entries=entries)), properties="nav"
    )
    return package


def _paragraphs(text: str) -> list[str]:
    return [each.strip("\n") for each in text.split("\n\n") if each.strip()]


def _heading_start(before: Sequence[str], title: str) -> int:
    """Of the paragraphs before a chapter, the last ones print its title. A lone short one is its heading."""
    rest, start = letters_of(title), len(before)
    while start and (own := letters_of(before[start - 1])) in rest and rest:
        rest, start = rest[: rest.rindex(own)], start - 1
    return (
        0 if len(before) <= 2 and sum(map(len, before)) <= LONGEST_HEADING and start == len(before) else start
    )
