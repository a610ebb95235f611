"""Stops model calls from another thread.

    with stopped_by(stop):  # a threading.Event, which any thread may set
        persona.reply("Hello")  # raises StoppedError once it is set

A thread that is started inside the block is covered if it runs in `contextvars.copy_context()`.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from avatar.schemas.errors import ModelError

CHECK_EVERY = 0.05  # seconds

_stops: ContextVar[tuple[threading.Event, ...]] = ContextVar("stops", default=())


class StoppedError(ModelError):
    """Whoever asked for the call no longer wants it."""


@contextmanager
def stopped_by(stop: threading.Event) -> Iterator[None]:
    """Once `stop` is set, the call under way in this block hangs up, and later ones send nothing."""
    token = _stops.set((*_stops.get(), stop))
    try:
        yield
    finally:
        _stops.reset(token)


def raise_if_stopped() -> None:
    if any(stop.is_set() for stop in _stops.get()):
        raise StoppedError("The model was stopped before it had finished.")


def wait_until(is_ready: Callable[[float], object], seconds: float = math.inf) -> bool:
    """A wait that can be stopped. `is_ready` takes a timeout in seconds, as `Event.wait` does."""
    deadline = time.monotonic() + seconds
    while True:
        raise_if_stopped()
        if is_ready(CHECK_EVERY):
            return True
        if time.monotonic() >= deadline:
            return False


def pause(seconds: float) -> None:
    wait_until(time.sleep, seconds)
