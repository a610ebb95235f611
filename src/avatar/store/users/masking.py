"""The migration that masks the secrets in turns stored before they were masked on the way in."""

import json
import sqlite3
from typing import Any

from avatar.store.users.secrets import is_code, masked, secrets_in
from avatar.store.users.terms import turn_terms


def mask_stored_turns(connection: sqlite3.Connection) -> None:
    said = connection.execute("SELECT id, user_text FROM turns").fetchall()
    own = {turn: secrets_in(text) for turn, text in said}
    codes = {each for found in own.values() for each in found if is_code(each)}
    last: set[str] = set()  # a follow-up's query repeats the message before it
    for turn, secrets in own.items():
        if secrets or last or codes:
            _mask_turn(connection, turn, secrets | codes, last)
        last = secrets
    for number, *texts in connection.execute("SELECT id, summary, user_notes FROM conversations").fetchall():
        sql = "UPDATE conversations SET summary = ?, user_notes = ? WHERE id = ?"
        connection.execute(sql, (*_all_masked(texts, codes), number))


def _mask_turn(connection: sqlite3.Connection, turn: int, secrets: set[str], last: set[str]) -> None:
    sql = "SELECT user_text, reply, details FROM turns WHERE id = ?"
    *texts, stored = connection.execute(sql, (turn,)).fetchone()
    left = _all_masked(texts, secrets)
    details = json.loads(stored)
    sources = {"sources": details["sources"]} if "sources" in details else {}  # the book's own words
    details = json.dumps(_all_masked(details, secrets | last) | sources, ensure_ascii=False)
    sql = "UPDATE turns SET user_text = ?, reply = ?, details = ? WHERE id = ?"
    connection.execute(sql, (*left, details, turn))
    if left != texts:
        sql = "REPLACE INTO turn_terms (rowid, told, rest) VALUES (?, ?, ?)"
        connection.execute(sql, (turn, *turn_terms(*left)))
        connection.execute("DELETE FROM vectors WHERE turn = ?", (turn,))


def _all_masked(value: Any, secrets: set[str]) -> Any:
    if isinstance(value, dict):
        return {key: _all_masked(each, secrets) for key, each in value.items()}
    if isinstance(value, list):
        return [_all_masked(each, secrets) for each in value]
    return masked(value, secrets) if isinstance(value, str) else value
