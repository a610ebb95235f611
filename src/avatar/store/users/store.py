"""A user's reading progress, conversations and turns."""

import json
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from avatar.schemas.errors import AvatarError
from avatar.schemas.user import Clock, Conversation, Turn, Who, system_clock
from avatar.store.users.database import Database
from avatar.store.users.folders import DATABASE, folder_name, normal_name
from avatar.store.users.places import Places
from avatar.store.users.secrets import masked, secrets_in
from avatar.store.users.terms import turn_terms

# Rows keep the id they were written under, so they follow a merge, and its undoing too.
OF_CHARACTER = "book = ? AND character IN (SELECT value FROM json_each(?))"

_CONVERSATIONS = """
SELECT id, (SELECT place FROM places WHERE id = place_id) AS place, started, parent, summary, soul,
    user_notes, coalesce((SELECT at FROM turns WHERE conversation = conversations.id
    ORDER BY id DESC LIMIT 1), started) AS last_active
FROM conversations
"""


def keys(who: Who) -> tuple[str, list[str]]:
    """The values for `OF_CHARACTER`."""
    return who.book, [who.character_id, *who.former_ids]


class UserStore:
    def __init__(self, users: Path, user: str, clock: Clock = system_clock, *, folder: str = "") -> None:
        self.user = normal_name(user)
        if not self.user:
            raise AvatarError("The user name is empty.", hint="Give --user a name, or leave it out.")
        self.clock = clock
        self.folder = users / (folder or folder_name(user))
        self.db = Database(self.folder / DATABASE)

    @classmethod
    def everyone(cls, users: Path) -> list["UserStore"]:
        """Each under the name of their folder."""
        names = sorted(path.parent.name for path in users.glob(f"*/{DATABASE}"))
        return [cls(users, name, folder=name) for name in names]

    def now(self) -> float:
        return self.clock().timestamp()

    def saved_place(self, book: str) -> str | None:
        rows = self.db.read("SELECT place FROM progress WHERE book = ?", book)
        return str(rows[0]["place"]) if rows else None

    def save_progress(self, book: str, places: Places, position: int) -> None:
        self.db.write("REPLACE INTO progress VALUES (?, ?)", book, places.place(position))

    def place_id(self, book: str, place: str) -> int:
        self.db.write("INSERT OR IGNORE INTO places (book, place) VALUES (?, ?)", book, place)
        return int(self.db.read("SELECT id FROM places WHERE book = ? AND place = ?", book, place)[0]["id"])

    def places_reached(self, book: str, places: Places, position: int) -> list[int]:
        """The ids of the places whose memories may show at this position."""
        rows = self.db.read("SELECT id, place FROM places WHERE book = ?", book)
        return [row["id"] for row in rows if places.reached(row["place"]) <= position]

    def start_conversation(
        self,
        who: Who,
        places: Places,
        position: int,
        *,
        soul: str = "",
        user_notes: str = "",
        parent: int | None = None,
        summary: str = "",
        apart: bool = False,
    ) -> Conversation:
        """Closes any that is open at this position, so that there is one to go back to.

        One that is `apart` leaves that alone, and is never gone back to.
        """
        with self.db.transaction():
            while not apart and (earlier := self.open_conversation(who, places, position)):
                self.close_conversation(earlier.id)
            started = self.db.write(
                "INSERT INTO conversations (book, character, place_id, started, parent, summary, soul,"
                " user_notes) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *(who.book, who.character_id, self.place_id(who.book, places.place(position))),
                *(self.now(), parent, summary, soul, user_notes),
            )
            if apart:
                self.close_conversation(started)
            return self.conversation(started)

    def open_conversation(self, who: Who, places: Places, position: int) -> Conversation | None:
        """The latest that is open at exactly this position."""
        sql = f"{_CONVERSATIONS} WHERE {OF_CHARACTER} AND closed IS NULL ORDER BY id DESC"
        for row in self.db.read(sql, *keys(who)):
            if places.finished(row["place"]) == places.reached(row["place"]) == position:
                return Conversation(**row)
        return None

    def conversation(self, conversation: int) -> Conversation:
        return Conversation(**self.db.read(f"{_CONVERSATIONS} WHERE id = ?", conversation)[0])

    def is_closed(self, conversation: int) -> bool:
        return not self.db.read("SELECT 1 FROM conversations WHERE id = ? AND closed IS NULL", conversation)

    def carried_on(self, conversation: int) -> Conversation | None:
        """As it stands now, or the one that has taken over from it. None if it has been deleted."""
        sql = "SELECT id FROM conversations WHERE id > ? AND parent = ? ORDER BY id DESC"
        while later := self.db.read(sql, conversation, conversation):
            conversation = later[0]["id"]
        rows = self.db.read(f"{_CONVERSATIONS} WHERE id = ?", conversation)
        return Conversation(**rows[0]) if rows else None

    def close_conversation(self, conversation: int) -> None:
        self.db.write("UPDATE conversations SET closed = ? WHERE id = ?", self.now(), conversation)

    def append_turn(
        self, conversation: int, user_text: str, reply: str, details: Mapping[str, Any] | None = None
    ) -> Turn:
        """The turn is on disk when this returns. Another chat may have compacted the conversation."""
        secrets = secrets_in(user_text)
        user_text, reply = masked(user_text, secrets), masked(reply, secrets)
        with self.db.transaction():
            if (current := self.carried_on(conversation)) is None:
                raise AvatarError("This conversation has been deleted with its book. Start a new one.")
            turn = self.db.write(
                "INSERT INTO turns (conversation, at, user_text, reply, details) VALUES (?, ?, ?, ?, ?)",
                *(current.id, self.now(), user_text, reply, dict(details or {})),
            )
            self.index_turn(turn, user_text, reply)
            return as_turn(self.db.read("SELECT * FROM turns WHERE id = ?", turn)[0])

    def turns_in_threads(self, *beginnings: str) -> list[Turn]:
        """Those that a client of the server sent, in a thread that begins so. Oldest first."""
        sql = (
            "SELECT * FROM turns WHERE EXISTS (SELECT 1 FROM json_each(?)"
            " WHERE instr(json_extract(details, '$.thread'), value) = 1) ORDER BY id"
        )
        return [as_turn(row) for row in self.db.read(sql, list(beginnings))]

    def index_turn(self, turn: int, user_text: str, reply: str) -> None:
        sql = "REPLACE INTO turn_terms (rowid, told, rest) VALUES (?, ?, ?)"
        self.db.write(sql, turn, *turn_terms(user_text, reply))

    def turns(self, conversation: int, last: int | None = None) -> list[Turn]:
        """Oldest first: all of them, or the `last` few."""
        sql = "SELECT * FROM turns WHERE conversation = ? ORDER BY id DESC LIMIT ?"
        return [as_turn(row) for row in self.db.read(sql, conversation, -1 if last is None else last)][::-1]


def as_turn(row: sqlite3.Row) -> Turn:
    return Turn(**{**row, "details": json.loads(row["details"])})
