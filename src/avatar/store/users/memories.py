"""The stored facts about a user."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from avatar.schemas.errors import AvatarError
from avatar.schemas.user import Memory, Statement, Turn, Who
from avatar.store.users.store import UserStore
from avatar.store.users.terms import any_term, terms

SLACK = 0.001  # seconds; times are rounded on their way through the store
_SELECT = """
SELECT id, book, character, turn, text, kind, topic, signs, signs_needed, created, ends, pinned,
    coalesce((SELECT emotion FROM impressions WHERE impressions.turn = memories.turn), '') AS emotion
FROM memories
"""
_CURRENT = "(replaced_by IS NULL AND (pinned OR ends IS NULL OR ends > ?))"
# A place belongs to one book, so the book need not be named.
IN_SCOPE = "character IN (SELECT value FROM json_each(?)) AND place_id IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Scope:
    """What one character may remember at one position."""

    who: Who
    place_ids: list[int]
    other_ids: tuple[str, ...] = ()  # theirs in the books of a series

    @property
    def values(self) -> tuple[object, ...]:
        """The values for `IN_SCOPE`."""
        return [self.who.character_id, *self.who.former_ids, *self.other_ids], self.place_ids


class Trace(NamedTuple):
    """A sentence with `needed` of these search terms repeats a fact."""

    signs: frozenset[str]
    needed: int


class Memories:
    def __init__(self, store: UserStore, hidden: Sequence[int] = (), restored: Sequence[int] = ()) -> None:
        """On one branch of a chat, what another told is `hidden`, and what that replaced is `restored`."""
        self.store = store
        self.db = store.db
        left_out, put_back = (", ".join(map(str, each)) for each in (hidden, restored))
        self._is_current = f"({_CURRENT} AND id NOT IN ({left_out}) OR id IN ({put_back}))"

    def add(self, statement: Statement, turn: Turn, ends: float | None) -> Memory:
        """It belongs to the character and the place of the turn's conversation."""
        with self.db.transaction():
            added = self.db.write(
                "INSERT INTO memories (book, character, place_id, turn, text, kind, topic, signs,"
                " signs_needed, created, ends) SELECT book, character, place_id, ?, ?, ?, ?, ?, ?, ?, ?"
                " FROM conversations WHERE id = ?",
                *(turn.id, statement.text, statement.kind, statement.topic, statement.signs),
                *(statement.signs_needed, turn.at.timestamp(), ends, turn.conversation),
            )
            self._index(added, statement)
            return self.get(added)

    def get(self, memory: int) -> Memory:
        found = self._select("WHERE id = ?", memory) if 0 < memory < 2**63 else []
        if not found:
            raise AvatarError(
                f"There is no memory {memory}.", hint="`avatar memory list` shows their numbers."
            )
        return found[0]

    def current(self, scope: Scope | None = None, last: int = -1) -> list[Memory]:
        """Newest first."""
        return self._current(scope, "ORDER BY id DESC LIMIT ?", last)

    def ended(self, scope: Scope | None = None) -> list[Memory]:
        where, values = (IN_SCOPE, scope.values) if scope else ("TRUE", ())
        clause = f"WHERE NOT {self._is_current} AND {where} ORDER BY id DESC"
        return self._select(clause, self.store.now(), *values)

    def pinned(self, scope: Scope) -> list[Memory]:
        return self._current(scope, "AND pinned ORDER BY id DESC")

    def worries(self, scope: Scope) -> list[Memory]:
        return self._current(scope, "AND kind = 'worry' ORDER BY id DESC")

    def preferences(self) -> list[Memory]:
        return self._current(None, "AND kind = 'preference' ORDER BY id")

    def hidden_preferences(self, scope: Scope) -> list[Memory]:
        """Those told later in this book, to any of its characters."""
        later = "WHERE kind = 'preference' AND book = ? AND place_id NOT IN (SELECT value FROM json_each(?))"
        return self._select(later, scope.who.book, scope.place_ids)

    def told_only_in(self, book: str) -> list[Memory]:
        """The preferences, current or not, that no character of another book was told."""
        elsewhere = "text IN (SELECT text FROM memories WHERE book != ?)"
        return self._select(f"WHERE kind = 'preference' AND book = ? AND NOT {elsewhere}", book, book)

    def on_topic(self, topic: str) -> list[Memory]:
        return self._current(None, "AND topic = ?", topic) if topic else []

    def from_turns(self, scope: Scope | None, turns: Sequence[int]) -> list[Memory]:
        return self._current(scope, "AND turn IN (SELECT value FROM json_each(?))", list(turns))

    def ever_from_turns(self, turns: Sequence[int]) -> list[Memory]:
        """Whether or not they still hold."""
        return self._select("WHERE turn IN (SELECT value FROM json_each(?))", list(turns))

    def replaced_by(self, memory: int) -> list[Memory]:
        return self._select("WHERE replaced_by = ?", memory)

    def search(self, scope: Scope, text: str, limit: int) -> list[Memory]:
        """The best match first."""
        return self._select(
            f"JOIN memory_terms ON memory_terms.rowid = id WHERE memory_terms MATCH ? AND {self._is_current}"
            f" AND {IN_SCOPE} ORDER BY bm25(memory_terms), id DESC LIMIT ?",
            *(any_term(terms(text)), self.store.now(), *scope.values, limit),
        )

    def traces(self, at: datetime, turn: int | None = None, *, passing_too: bool = False) -> list[Trace]:
        """Of the facts that held at that time and turn but no longer do, or, if asked, soon will not."""
        rows = self.db.read(
            "SELECT signs, signs_needed FROM memories"
            f" WHERE ends >= ? AND turn <= coalesce(?, turn) AND (? OR NOT {self._is_current})",
            *(at.timestamp() - SLACK, turn, passing_too, self.store.now()),
        )
        return [Trace(frozenset(signs.split()), needed) for signs, needed in rows]

    def forerunners(self, memory: int) -> list[Memory]:
        """All that this one replaced, at any remove."""
        direct = self.replaced_by(memory)
        return direct + [earlier for each in direct for earlier in self.forerunners(each.id)]

    def renew(self, memory: int, ends: float | None) -> None:
        self.db.write("UPDATE memories SET ends = ? WHERE id = ?", ends, memory)

    def pin(self, memory: int, pinned: bool = True) -> None:
        self.get(memory)
        if self.db.read("SELECT 1 FROM memories WHERE id = ? AND replaced_by NOT NULL", memory):
            raise AvatarError(
                f"Memory {memory} was replaced.", hint="`avatar memory list` shows what holds now."
            )
        self.db.write("UPDATE memories SET pinned = ? WHERE id = ?", pinned, memory)

    def replace(self, old: Memory, new: Memory) -> None:
        """The old one stays on file, so that its traces in earlier turns can be kept out of prompts."""
        said, kept = set(terms(old.text)), set(terms(new.text))
        signs = sorted({*old.signs.split()} - kept or said - kept or old.signs.split())
        self.db.write(
            "UPDATE memories SET replaced_by = ?, ends = ?, signs = ?, signs_needed = ? WHERE id = ?",
            *(new.id, self.store.now(), " ".join(signs), max(1, min(old.signs_needed, len(signs))), old.id),
        )
        if old.pinned:
            self.pin(new.id)

    def reword(self, old: Memory, statement: Statement, ends: float | None) -> Memory:
        """The memory keeps its number; a copy of its old wording counts as replaced."""
        columns = "book, character, place_id, turn, text, kind, topic, signs, signs_needed, created"
        with self.db.transaction():
            sql = f"INSERT INTO memories ({columns}) SELECT {columns} FROM memories WHERE id = ?"
            copy = self.db.write(sql, old.id)
            self.db.write(
                "UPDATE memories SET text = ?, kind = ?, topic = ?, signs = ?, signs_needed = ?, ends = ?,"
                " replaced_by = NULL WHERE id = ?",
                *(statement.text, statement.kind, statement.topic, statement.signs, statement.signs_needed),
                *(ends, old.id),
            )
            self._index(old.id, statement)
            self.replace(self.get(copy), self.get(old.id))
            return self.get(old.id)

    def delete(self, memory: int) -> None:
        self.db.write("DELETE FROM memories WHERE id = ?", memory)
        self.db.write("DELETE FROM memory_terms WHERE rowid = ?", memory)

    def _index(self, memory: int, statement: Statement) -> None:
        found = " ".join(terms(f"{statement.text} {statement.topic}"))
        self.db.write("REPLACE INTO memory_terms (rowid, terms) VALUES (?, ?)", memory, found)

    def _current(self, scope: Scope | None, rest: str, *values: object) -> list[Memory]:
        if scope:
            rest, values = f"AND {IN_SCOPE} {rest}", (*scope.values, *values)
        return self._select(f"WHERE {self._is_current} {rest}", self.store.now(), *values)

    def _select(self, clause: str, *values: object) -> list[Memory]:
        return [Memory(**row) for row in self.db.read(f"{_SELECT} {clause}", *values)]
