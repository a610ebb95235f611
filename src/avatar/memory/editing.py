"""What a user may do to their memories: edit them, and erase them from every place they reached."""

import json
from collections.abc import Sequence
from typing import Any

from avatar.console import printable
from avatar.memory.facts import expiry
from avatar.memory.redaction import turn_without, without
from avatar.memory.secrets import holds_secret
from avatar.memory.settings import MemorySettings
from avatar.memory.statements import MOST_CHARACTERS, kind_of, statement
from avatar.memory.user_file import UserFile
from avatar.schemas.errors import AvatarError
from avatar.schemas.user import Memory, Turn
from avatar.store.users.episodes import Episodes
from avatar.store.users.memories import Memories, Trace
from avatar.store.users.store import UserStore, as_turn
from avatar.store.users.terms import split_sentences, terms


def edit_memory(store: UserStore, number: int, text: str) -> Memory:
    text = " ".join(printable(text).split())
    if not terms(text) or len(text) > MOST_CHARACTERS:
        raise AvatarError(
            f"A memory is a statement of up to {MOST_CHARACTERS} characters. Give one, in quotes."
        )
    if holds_secret(text):
        raise AvatarError("That looks like a password, key or card number, which are not kept. Leave it out.")
    memories = Memories(store)
    old = memories.get(number)
    if old.text == text:
        return old
    kind = kind_of(text) or old.kind
    new = memories.reword(
        old, statement(text, kind), expiry(kind, store.now(), MemorySettings.from_environment())
    )
    UserFile(store).merge([new], [old])
    return new


def erase_memory(store: UserStore, number: int) -> int:
    """Also erases what it replaced. Returns the number of turns from which it was taken out."""
    memory = Memories(store).get(number)
    return _erase(store, [memory], [])


def erase_turn(store: UserStore, number: int) -> int:
    """Also erases the facts that came from it."""
    turns = Episodes(store).get([number])
    if not turns:
        raise AvatarError(f"There is no turn {number}. `avatar memory list --turns` shows their numbers.")
    rows = store.db.read("SELECT id FROM memories WHERE turn = ?", number)
    return _erase(store, [Memories(store).get(row["id"]) for row in rows], turns)


def take_back_turn(store: UserStore, number: int) -> None:
    """As if it had not been said, since the user has edited it or asked for another reply."""
    memories = Memories(store)
    with store.db.transaction():
        facts = [
            memories.get(row["id"]) for row in store.db.read("SELECT id FROM memories WHERE turn = ?", number)
        ]
        restored = [each for fact in facts for each in memories.restore_forerunners(fact.id)]
        for fact in facts:
            memories.delete(fact.id)
        _delete_turn(store, number)
    UserFile(store).merge(restored, facts)


def _erase(store: UserStore, facts: list[Memory], turns: Sequence[Turn]) -> int:
    memories = Memories(store)
    facts = facts + [earlier for each in facts for earlier in memories.forerunners(each.id)]
    traces = [Trace(frozenset(each.signs.split()), each.signs_needed) for each in facts]
    traces += [_whole(sentence) for turn in turns for sentence in split_sentences(turn.user_text)]
    UserFile(store).purge(facts)  # first, so that an interrupted erasure can be asked for again
    with store.db.transaction():
        for fact in facts:
            memories.delete(fact.id)
        for turn in turns:
            _delete_turn(store, turn.id)
        changed = _scrub_turns(store, traces, min(each.turn for each in facts) if facts else turns[0].id)
        _scrub_conversations(store, traces)
        for index in ("turn_terms", "memory_terms"):  # deleted terms stay in an index until it is rebuilt
            store.db.write(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
    store.db.wipe_log()
    return changed


def _whole(sentence: str) -> Trace:
    signs = frozenset(terms(sentence))
    return Trace(signs, max(2, len(signs)))


def _delete_turn(store: UserStore, turn: int) -> None:
    for table in ("turns", "turn_terms", "impressions", "vectors"):
        store.db.write(f"DELETE FROM {table} WHERE rowid = ?", turn)


def _scrub_turns(store: UserStore, traces: Sequence[Trace], first: int) -> int:
    changed = 0
    for turn in map(as_turn, store.db.read("SELECT * FROM turns WHERE id >= ?", first)):
        left, details = turn_without(turn, traces), _scrubbed(turn.details, traces)
        changed += left != turn
        if left != turn:
            store.index_turn(turn.id, left.user_text, left.reply)
            store.db.write("DELETE FROM vectors WHERE turn = ?", turn.id)
        if left != turn or details != turn.details:
            sql = "UPDATE turns SET user_text = ?, reply = ?, details = ? WHERE id = ?"
            store.db.write(sql, left.user_text, left.reply, json.dumps(details, ensure_ascii=False), turn.id)
    return changed


def _scrub_conversations(store: UserStore, traces: Sequence[Trace]) -> None:
    for number, *texts in store.db.read("SELECT id, summary, user_notes FROM conversations"):
        if (left := [without(text, traces) for text in texts]) != texts:
            store.db.write("UPDATE conversations SET summary = ?, user_notes = ? WHERE id = ?", *left, number)


def _scrubbed(value: Any, traces: Sequence[Trace]) -> Any:
    if isinstance(value, dict):
        return {key: _scrubbed(each, traces) for key, each in value.items()}
    if isinstance(value, list):
        return [_scrubbed(each, traces) for each in value]
    return without(value, traces) if isinstance(value, str) else value
