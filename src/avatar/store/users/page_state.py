"""What the web app keeps of a book between visits: the chosen character, open scenes, unanswered messages."""

import json
from typing import Any

from avatar.store.users.store import UserStore


class PageState:
    def __init__(self, store: UserStore, book: str) -> None:
        self.db, self.book = store.db, book

    def get(self, name: str) -> Any:
        rows = self.db.read("SELECT value FROM page_state WHERE book = ? AND name = ?", self.book, name)
        return json.loads(rows[0]["value"]) if rows else None

    def put(self, name: str, value: object) -> None:
        """None forgets it."""
        if value is None:
            self.db.write("DELETE FROM page_state WHERE book = ? AND name = ?", self.book, name)
        else:
            self.db.write("REPLACE INTO page_state VALUES (?, ?, ?)", self.book, name, json.dumps(value))


def last_book(store: UserStore) -> str | None:
    rows = store.db.read("SELECT book FROM page_state ORDER BY rowid DESC LIMIT 1")
    return rows[0]["book"] if rows else None
