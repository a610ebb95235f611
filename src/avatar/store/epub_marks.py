"""How Avatar marks what it puts into an EPUB, so that it can read the book back without it."""

from lxml import etree

NOTES = "avatar-notes"  # the start of the id of a page of notes
LINK = "avatar-name"  # the class of a link around the book's own words
ADDED = "avatar-added"  # and of all else that is added to a page
CHAPTER = "data-avatar-chapter"  # on a chapter's body, with its title, where Avatar made the whole EPUB
CHAPTER_COUNT = "avatar:chapters"


def remove_marks(page: etree._Element) -> None:
    for kind in (LINK, ADDED):
        for each in page.findall(f".//*[@class='{kind}']"):
            each.tag = kind
    etree.strip_tags(page, LINK)
    etree.strip_elements(page, ADDED, with_tail=False)
