"""Limits the calls under way in the whole process, so that the limit holds across books."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from avatar.llm.stopping import wait_until


class Slots:
    def __init__(self) -> None:
        self._taken = 0
        self._changed = threading.Condition()

    @contextmanager
    def one_of(self, limit: Callable[[], int]) -> Iterator[None]:
        """The limit may fall while a call waits."""
        with self._changed:
            wait_until(lambda seconds: self._changed.wait_for(lambda: self._taken < limit(), seconds))
            self._taken += 1
        try:
            yield
        finally:
            with self._changed:
                self._taken -= 1
                self._changed.notify_all()
