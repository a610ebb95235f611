"""Does a page's work with the model in another thread, so that Stop, or leaving the page, ends it at once."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import Self, TypeVar

import streamlit as st

from avatar.llm.stopping import CHECK_EVERY, stopped_by

Result = TypeVar("Result")

GRACE = 15  # seconds that a character may go on reflecting once its page has gone


class Worker:
    def __init__(self, server_closing: threading.Event) -> None:
        self._stop, self._server_closing = threading.Event(), server_closing
        self._thread = ThreadPoolExecutor(1)
        self._afterwards = ExitStack()
        self._grace = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        stopper = threading.Timer(self._grace, self._stop.set)
        stopper.daemon = True
        stopper.start()
        tidied = self._start(self._afterwards.close)
        self._thread.shutdown(wait=False)
        wait([tidied], timeout=1)  # so that the next page finds the part of a reply that was shown

    def hold(self, lock: threading.Lock) -> None:
        """Until all the work has ended, which may be after the page has."""
        while not lock.acquire(timeout=CHECK_EVERY):
            _let_the_page_stop()
        self.afterwards(lock.release)

    def afterwards(self, step: Callable[[], object]) -> None:
        """Such steps are taken last to first, however the work ends."""
        self._afterwards.callback(step)

    def run(self, work: Callable[[], Result]) -> Result:
        future = self._start(work)
        while not wait([future], timeout=CHECK_EVERY).done:
            _let_the_page_stop()
        return future.result()

    def allow_time(self) -> None:
        """The reply is whole, and a click elsewhere should not cost the reflection on it."""
        self._grace = GRACE

    def each(self, items: Iterator[Result]) -> Iterator[Result]:
        if close := getattr(items, "close", None):
            self.afterwards(close)
        while (item := self.run(lambda: next(items, None))) is not None:
            yield item

    def _start(self, work: Callable[[], Result]) -> Future[Result]:
        def stoppable() -> Result:
            with stopped_by(self._stop), stopped_by(self._server_closing):
                return work()

        return self._thread.submit(stoppable)


def _let_the_page_stop() -> None:
    """Streamlit ends a run only when the script draws something or reads its state."""
    st.session_state.get("anything")
