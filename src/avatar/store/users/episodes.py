"""Finds earlier turns by their words or their meaning, and keeps what each left behind."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from avatar.schemas.user import Turn
from avatar.store.users.memories import IN_SCOPE, Scope
from avatar.store.users.store import UserStore, as_turn
from avatar.store.users.terms import any_term, terms

Embed = Callable[[Sequence[str]], Any]  # a unit vector for each text, as a numpy array

LEAST_LIKENESS = 0.4  # cosine
_SCOPED = f"conversation IN (SELECT id FROM conversations WHERE {IN_SCOPE})"


class Reaction(NamedTuple):
    emotion: str = ""
    warmth: float = 0.0
    intention: str = ""


class Acquaintance(NamedTuple):
    turns: int
    days: int  # on which they talked
    warmth: float


class Episodes:
    def __init__(self, store: UserStore, embed: Embed | None = None) -> None:
        self.db = store.db
        self.embed = embed
        self._model = getattr(embed, "name", "")
        self._vectors: tuple[list[int], Any] = ([], None)  # turn ids and their rows, as read so far

    def get(self, turns: Sequence[int]) -> list[Turn]:
        """In the order asked for."""
        sql = "SELECT turns.* FROM json_each(?) AS asked JOIN turns ON turns.id = value ORDER BY asked.key"
        return [as_turn(row) for row in self.db.read(sql, list(turns))]

    def latest(self, scope: Scope | None, skip: Sequence[int], limit: int) -> list[int]:
        where, values = (_SCOPED, scope.values) if scope else ("TRUE", ())
        sql = f"SELECT id FROM turns WHERE {where} AND id NOT IN (SELECT value FROM json_each(?))"
        rows = self.db.read(f"{sql} ORDER BY id DESC LIMIT ?", *values, list(skip), limit)
        return [row["id"] for row in rows]

    def by_words(self, scope: Scope, text: str, skip: Sequence[int], limit: int) -> list[int]:
        """What the user told counts for more than what they asked or were answered."""
        rows = self.db.read(
            "SELECT id FROM turn_terms CROSS JOIN turns ON turns.id = turn_terms.rowid"
            f" WHERE turn_terms MATCH ? AND {_SCOPED} AND id NOT IN (SELECT value FROM json_each(?))"
            " ORDER BY bm25(turn_terms, 5, 0.3), id DESC LIMIT ?",
            *(any_term(terms(text)), *scope.values, list(skip), limit),
        )
        return [row["id"] for row in rows]

    def by_meaning(self, scope: Scope, text: str, skip: Sequence[int], limit: int) -> list[int]:
        if self.embed is None:
            return []
        turns, vectors = self._read_vectors()
        if not turns:
            return []
        likeness = vectors @ self.embed([text])[0]
        near = (likeness >= LEAST_LIKENESS).nonzero()[0]
        ranked = [turns[row] for row in near[(-likeness[near]).argsort()]]
        rows = self.db.read(
            "SELECT turns.id FROM json_each(?) AS ranked CROSS JOIN turns ON turns.id = value"
            f" WHERE {_SCOPED} ORDER BY ranked.key LIMIT ?",
            *([turn for turn in ranked if turn not in skip], *scope.values, limit),
        )
        return [row["id"] for row in rows]

    def save_vector(self, turn: Turn) -> None:
        if self.embed is not None:
            vector = self.embed([turn.user_text])[0].astype("<f2").tobytes()
            self.db.write("REPLACE INTO vectors VALUES (?, ?, ?)", turn.id, self._model, vector)

    def save_reaction(self, turn: int, reaction: Reaction) -> None:
        self.db.write("REPLACE INTO impressions VALUES (?, ?, ?, ?)", turn, *reaction)

    def reaction(self, turn: int) -> Reaction:
        rows = self.db.read("SELECT emotion, warmth, intention FROM impressions WHERE turn = ?", turn)
        return Reaction(*rows[0]) if rows else Reaction()

    def acquaintance(self, scope: Scope) -> Acquaintance:
        rows = self.db.read(
            "SELECT count(*), count(DISTINCT CAST(at / 86400 AS INTEGER)), total(warmth)"
            f" FROM turns LEFT JOIN impressions ON turn = id WHERE {_SCOPED}",
            *scope.values,
        )
        return Acquaintance(*rows[0]) if rows else Acquaintance(0, 0, 0.0)

    def _read_vectors(self) -> tuple[list[int], Any]:
        import numpy as np

        turns, vectors = self._vectors
        sql = "SELECT turn, vector FROM vectors WHERE turn > ? AND model = ? ORDER BY turn"
        if rows := self.db.read(sql, turns[-1] if turns else 0, self._model):
            new = np.frombuffer(b"".join(row["vector"] for row in rows), "<f2").reshape(len(rows), -1)
            vectors = np.vstack([vectors, new] if turns else [new], dtype=np.float32)
            self._vectors = [*turns, *(row["turn"] for row in rows)], vectors
        return self._vectors
