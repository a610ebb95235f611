"""A file in, a clean text and its chapters out."""

from avatar.extractors.edition.reader import read_book

__all__ = ["read_book"]
