"""Reads the history that a client sent, and finds its place among the stored turns.

The protocol does not say which chat a request belongs to, or whether it is an edit. So nothing is
deleted. Histories with the same first exchange are branches of one chat, and each sees only itself.
"""

from dataclasses import dataclass
from typing import NamedTuple

from avatar.runtime.record import given_turn
from avatar.schemas.user import Turn
from avatar.servers.protocol import ApiError, ChatRequest
from avatar.store.book import digest
from avatar.store.users import UserStore
from avatar.store.users.secrets import is_code, masked, secrets_in
from avatar.text.prose import tidy_message

ARRIVAL = "(The visitor arrives.)"  # what a client's greeting answers
NEW_CHAT = "[Start a new Chat]"  # SillyTavern's


class Exchange(NamedTuple):
    said: str
    reply: str = ""


@dataclass(frozen=True)
class Branch:
    thread: str  # names the chat, and the history that the new message follows
    history: list[Turn]
    others: list[int]  # the chat's stored turns that are not in this history


def read_exchanges(request: ChatRequest) -> list[Exchange]:
    """Each of the user's messages with its reply. System messages are left out."""
    found: list[Exchange] = []
    for message in request.messages:
        text = tidy_message(message.text)
        if message.role not in ("user", "assistant") or text in ("", NEW_CHAT):
            continue
        said, reply = found.pop() if found else (ARRIVAL if message.role == "assistant" else "", "")
        if message.role == "assistant":
            found.append(Exchange(said, f"{reply}\n{text}".strip()))
        elif reply:
            found += [Exchange(said, reply), Exchange(text)]
        else:
            found.append(Exchange(f"{said}\n{text}".strip()))
    if not found:
        raise ApiError(400, "There is no message from the user.", param="messages")
    return _without_secrets(found)


def _without_secrets(exchanges: list[Exchange]) -> list[Exchange]:
    codes: set[str] = set()
    left = []
    for said, reply in exchanges:
        secrets = secrets_in(said) | codes
        codes = set(filter(is_code, secrets))
        left.append(Exchange(masked(said, secrets), masked(reply, secrets)))
    return left


def find_branch(store: UserStore, seat: str, earlier: list[Exchange], message: str) -> Branch:
    """`seat` is the character and position."""
    opening = f"{digest(seat)}/"  # the thread of every chat's first message
    threads, chat = [opening], ""
    for said, reply in earlier:
        if said == ARRIVAL:
            threads.append(threads[-1])
        else:
            chat = chat or digest(repr([seat, said, reply]))
            threads.append(f"{chat}/{digest(threads[-1] + said)}")
    stored = store.turns_in_threads(opening, chat or opening)
    tried: dict[tuple[str, str], list[Turn]] = {}
    for turn in stored:
        tried.setdefault((turn.details["thread"], turn.user_text), []).append(turn)
    history = [
        given_turn(said, reply, _chosen(tried.get((thread, said), []), reply))
        for thread, (said, reply) in zip(threads, earlier, strict=False)
    ]
    first = next((said for said, _ in earlier if said != ARRIVAL), message)
    in_chat = {turn.id for turn in stored if turn.details["thread"] != opening or turn.user_text == first}
    return Branch(threads[-1], history, sorted(in_chat - {turn.id for turn in history}))


def _chosen(tries: list[Turn], reply: str) -> int:
    """Of the replies to one message, the one that the client kept, else the latest."""
    kept = [turn for turn in tries if reply.startswith(turn.reply)] or tries
    return kept[-1].id if kept else 0
