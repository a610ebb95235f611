"""A book's tables as DataFrames."""

from functools import cached_property

import pandas as pd

from avatar.inspection.tables import read_table, table_names
from avatar.schemas.profile import Profile
from avatar.store.book import BookFiles


def _frame(name: str) -> "cached_property[pd.DataFrame]":
    def read(book: "BookTables") -> pd.DataFrame:
        frame: pd.DataFrame = read_table(book._files, name).to_pandas()
        return frame

    return cached_property(read)


class BookTables:
    """Made by `avatar.load_book`. Each table is read when first used, and covers the whole book."""

    chapters = _frame("chapters")
    dialogues = _frame("dialogues")
    characters = _frame("characters")
    mentions = _frame("mentions")
    scenes = _frame("scenes")
    chunks = _frame("chunks")
    notes = _frame("notes")
    summaries = _frame("summaries")
    facts = _frame("facts")
    snapshots = _frame("snapshots")
    rules = _frame("rules")

    def __init__(self, files: BookFiles) -> None:
        files.require("chapters")
        self._files = files
        self.id = files.id
        self.manifest = files.manifest
        self.title = self.manifest.title
        self.text = files.text()

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        """By character id."""
        return {key: self._files.profile(key) for key in self._files.profiled()}

    def __repr__(self) -> str:
        return f"<{self.title} ({self.id}): {', '.join(table_names(self._files))}>"
