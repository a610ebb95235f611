"""Feeds made-up files to the readers, which must give a sound book or a refusal."""

import re

from edition.typesetting import bodies, titles
from hypothesis import given, settings

from avatar.extractors.edition import read_book
from avatar.schemas.errors import AvatarError


def share_read(files, count, heading=None):
    """Of `count` files from a strategy. Assert on it, or a reader that refuses them all would pass."""
    were_read = []

    @settings(max_examples=count)
    @given(files)
    def check(data):
        try:
            book = read_book(data, "book", heading)
        except AvatarError:
            were_read.append(False)
            return
        were_read.append(True)
        assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f]|\n\n\n|^\s| \n", book.text)
        assert [chapter.chapter for chapter in book.chapters] == list(range(1, len(book.chapters) + 1))
        edges = [edge for chapter in book.chapters for edge in (chapter.start, chapter.end)]
        assert edges == sorted(set(edges)) != []
        assert all(text and text == text.strip() for text in titles(book) + bodies(book))

    check()
    return sum(were_read) / len(were_read)
