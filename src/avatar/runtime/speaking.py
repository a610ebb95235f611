"""Gets one checked reply: regenerates once if it is rejected, then declines in character."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing

from avatar.llm.base import Backend
from avatar.runtime.guard import Guard, Rejected, stock_answer
from avatar.runtime.prompt import Request
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.model import Message
from avatar.text.prose import sentence_ends

ENOUGH_WORDS = 45  # a small model wanders after this, so it is stopped at the next full stop

_LIST_ITEM = re.compile(r"^\s*(?:[-*]|\d+[.)]) ", re.MULTILINE)


def speak(
    model: Backend, request: Request, guard: Guard, message: str, rejections: list[str]
) -> Generator[str, None, None]:
    """The reply, piece by piece. The fault of each rejected attempt is added to `rejections`."""
    shown = ""
    for _ in range(2):
        try:
            written = _attempt(model, request, rejections[-1] if rejections else None, shown.strip())
            with closing(guard.checked(written)) as pieces:
                for piece in pieces:
                    shown += piece
                    yield piece
                    if not model.is_large and _has_said_enough(shown):
                        break
        except Rejected as rejected:
            rejections.append(rejected.fault)
            if shown.strip() and not _is_whole(shown):
                shown += "— "
                yield "— "
            elif len(shown.split()) >= ENOUGH_WORDS / 2:  # what passed is a reply in itself
                return
            continue
        if not shown.strip():
            raise UnusableAnswerError(
                f"{model.name} gave an empty reply. Try again, or pick another model with --llm."
            )
        return
    yield stock_answer(rejections[-1], message, "")


def _attempt(model: Backend, request: Request, fault: str | None, said: str) -> Iterator[str]:
    """What follows `said`. A small model that is only told of those words would say them again."""
    lead = (said or request.lead) if model.takes_a_lead else ""
    messages = request.messages(fault, "" if lead else said) + ([Message("assistant", lead)] if lead else [])
    pieces = model.stream_as(request.diction, messages, max_tokens=900 if model.is_large else 260)
    if said and lead:
        next(pieces)  # the lead itself
    return pieces


def _is_whole(shown: str) -> bool:
    """Whether a new sentence could begin here."""
    return len(shown) in sentence_ends(shown + "A", max(0, len(shown) - 12))


def _has_said_enough(shown: str) -> bool:
    return len(shown.split()) >= ENOUGH_WORDS and _is_whole(shown) and not _LIST_ITEM.search(shown)
