"""What a user may do to their memories: edit them, and erase them from every place they reached."""

import json
from collections.abc import Sequence
from typing import Any

from avatar.console import printable
from avatar.memory.facts import MOST_CHARACTERS, expiry, statement
from avatar.memory.redaction import turn_without, without
from avatar.memory.user_file import UserFile, notes_without
from avatar.schemas.errors import AvatarError
from avatar.schemas.user import Memory, Turn
from avatar.settings import environment
from avatar.store.users.episodes import Episodes
from avatar.store.users.memories import Memories, Trace
from avatar.store.users.scenes import Scenes
from avatar.store.users.secrets import contains_secret
from avatar.store.users.store import UserStore, as_turn
from avatar.store.users.terms import split_sentences, terms

_TURNS = "SELECT turns.id FROM turns JOIN conversations ON conversations.id = conversation WHERE book = ?"
_ROWS_OF_A_BOOK = [
    *(f"{table} WHERE rowid IN ({_TURNS})" for table in ("turn_terms", "impressions", "vectors", "turns")),
    "memory_terms WHERE rowid IN (SELECT id FROM memories WHERE book = ?)",
    *(
        f"{table} WHERE book = ?"
        for table in ("memories", "conversations", "moods", "souls", "places", "progress", "page_state")
    ),
]


def edit_memory(store: UserStore, number: int, text: str) -> Memory:
    text = " ".join(printable(text).split())
    if not terms(text) or len(text) > MOST_CHARACTERS:
        raise AvatarError(
            f"A memory is a statement of up to {MOST_CHARACTERS} characters. Give one, in quotes."
        )
    if contains_secret(text):
        raise AvatarError("That looks like a password, key or card number, which are not kept. Leave it out.")
    memories = Memories(store)
    old = memories.get(number)
    if old.text == text:
        return old
    signs, written = old.signs.split(), terms(text)
    if not {*signs} <= {*written}:
        signs = [each for each in written if each not in terms(old.text)]
    ends = expiry(old.kind, store.now(), environment())
    new = memories.reword(old, statement(text, old.kind, signs), ends)
    UserFile(store).merge([new], [old])
    return new


def erase_memory(store: UserStore, number: int) -> int:
    """Also erases what it replaced. Returns the number of turns from which it was taken out."""
    return _erase(store, [Memories(store).get(number)], [])


def erase_turn(store: UserStore, number: int) -> int:
    """Also erases the facts that came from it."""
    turns = Episodes(store).get([number])
    if not turns:
        raise AvatarError(
            f"There is no turn {number}.", hint="`avatar memory list --turns` shows their numbers."
        )
    return _erase(store, Memories(store).ever_from_turns([number]), turns)


def erase_book(store: UserStore, book: str) -> None:
    """All that a user said in a book, with their progress, and the preferences that only it was told."""
    preferences = Memories(store).told_only_in(book)
    UserFile(store).purge(preferences)  # first, so that an interrupted erasure can be asked for again
    with store.db.transaction():
        Scenes(store).delete_book(book)
        for rows in _ROWS_OF_A_BOOK:
            store.db.write(f"DELETE FROM {rows}", book)
        for number, notes in store.db.read("SELECT id, user_notes FROM conversations"):
            if (left := notes_without(notes, preferences)) != notes:
                store.db.write("UPDATE conversations SET user_notes = ? WHERE id = ?", left, number)
    store.db.wipe_deleted()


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
        first = min(each.turn for each in facts) if facts else turns[0].id
        changed = _scrub_turns(store, traces, first, {turn.id for turn in turns})
        _scrub_conversations(store, traces)
        _scrub_unanswered(store, traces)
        _scrub_scenes(Scenes(store), traces, {turn.id for turn in turns})
    store.db.wipe_deleted()
    return changed


def _whole(sentence: str) -> Trace:
    signs = frozenset(terms(sentence))
    return Trace(signs, max(2, len(signs)))


def _delete_turn(store: UserStore, turn: int) -> None:
    for table in ("turns", "turn_terms", "impressions", "vectors"):
        store.db.write(f"DELETE FROM {table} WHERE rowid = ?", turn)


def _scrub_turns(store: UserStore, traces: Sequence[Trace], first: int, gone: set[int]) -> int:
    """`gone` holds the erased turns. Later ones keep copies of those that they recalled."""
    changed = 0
    for turn in map(as_turn, store.db.read("SELECT * FROM turns WHERE id >= ? ORDER BY id", first)):
        left, details = turn_without(turn, traces), _scrubbed(turn.details, traces, gone)
        changed += left != turn
        if left != turn:
            gone = gone | {turn.id}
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


def _scrub_unanswered(store: UserStore, traces: Sequence[Trace]) -> None:
    for number, value in store.db.read("SELECT rowid, value FROM page_state WHERE name LIKE 'unanswered %'"):
        left = [text for each in json.loads(value) if (text := without(each, traces))]
        store.db.write("UPDATE page_state SET value = ? WHERE rowid = ?", left, number)


def _scrub_scenes(scenes: Scenes, traces: Sequence[Trace], gone: set[int]) -> None:
    """The replies to a fact go with it, since they may repeat it in any words."""
    for scene in scenes.all():
        answers_it = False
        for line in scenes.lines(scene):
            text, details = without(line.text, traces), _scrubbed(line.details, traces, gone)
            if line.speaker is None:
                answers_it = text != line.text
            elif answers_it:
                text, details = "", {}
            if (text, details) != (line.text, line.details):
                scenes.reword(line, text, details)


def _scrubbed(value: Any, traces: Sequence[Trace], gone: set[int]) -> Any:
    if isinstance(value, dict):
        return {key: _scrubbed(each, traces, gone) for key, each in value.items()}
    if isinstance(value, list):
        kept = (each for each in value if not (isinstance(each, dict) and each.get("turn") in gone))
        return [_scrubbed(each, traces, gone) for each in kept]
    return without(value, traces) if isinstance(value, str) else value
