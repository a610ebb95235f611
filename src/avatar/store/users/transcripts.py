"""Conversations as they were said. A model is given less: see `UserMemory.history`."""

from datetime import datetime

from avatar.schemas.record import Record
from avatar.schemas.user import Turn, Who
from avatar.store.users.store import OF_CHARACTER, UserStore, as_turn, keys

# A compaction goes on in a new row, so a conversation is a chain of rows, known by its last.
_CHAINS = """
WITH RECURSIVE chain (last, link) AS (
    SELECT id, id FROM conversations WHERE {}
    UNION ALL SELECT last, parent FROM chain JOIN conversations ON id = link WHERE parent NOT NULL
)
"""
_IS_LAST = "id NOT IN (SELECT parent FROM conversations WHERE parent NOT NULL)"
# Not what was said to a group, overheard there, or sent by a client of the server.
_ONE_TO_ONE = """
(reply != '' OR details != '{}') AND NOT coalesce(json_array_length(details, '$.company'), 0)
AND coalesce(json_extract(details, '$.thread'), '') = ''
"""
_TALKS = f"""
SELECT last AS id, place, closed IS NULL AS is_open, min(turns.id) AS first, at AS began, user_text AS opening
FROM chain JOIN turns ON conversation = link JOIN conversations ON conversations.id = last
JOIN places ON places.id = place_id WHERE {_ONE_TO_ONE} GROUP BY last ORDER BY first DESC
"""


class Talk(Record):
    id: int  # of the conversation
    place: str  # see `Places`
    is_open: bool
    first: int  # turn
    began: datetime
    opening: str


def talks(store: UserStore, who: Who) -> list[Talk]:
    """The latest first."""
    sql = _CHAINS.format(f"{OF_CHARACTER} AND {_IS_LAST}") + _TALKS
    return [Talk(**row) for row in store.db.read(sql, *keys(who))]


def transcript(store: UserStore, conversation: int) -> list[Turn]:
    sql = f"SELECT turns.* FROM chain JOIN turns ON conversation = link WHERE {_ONE_TO_ONE} ORDER BY id"
    return [as_turn(row) for row in store.db.read(_CHAINS.format("id = ?") + sql, conversation)]


def reopen(store: UserStore, who: Who, conversation: int) -> None:
    """It takes the place of any other that is open at its place."""
    store.db.write(
        "UPDATE conversations SET closed = CASE id WHEN ? THEN NULL ELSE coalesce(closed, ?) END"
        f" WHERE {OF_CHARACTER} AND place_id = (SELECT place_id FROM conversations WHERE id = ?)",
        *(conversation, store.now(), *keys(who), conversation),
    )
