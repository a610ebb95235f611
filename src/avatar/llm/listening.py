"""Reads a service's output in another thread, so that the caller can be stopped or give up on silence."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Generator, Iterator
from functools import cache
from queue import SimpleQueue
from typing import IO, Generic, TypeVar

from avatar.llm.stopping import wait_until

Item = TypeVar("Item")

Patience = Callable[[], float]  # seconds to wait for the next item


class SilenceError(Exception):
    """Nothing came in the time allowed."""


class _Inbox(Generic[Item]):
    def __init__(self) -> None:
        self._items: SimpleQueue[Item | Exception | None] = SimpleQueue()
        self._count = threading.Semaphore(0)

    def put(self, item: Item | Exception | None) -> None:
        """None ends the items."""
        self._items.put(item)
        self._count.release()

    def read(self, patience: Patience) -> Iterator[Item]:
        while wait_until(lambda seconds: self._count.acquire(timeout=seconds), patience()):
            if (item := self._items.get()) is None:
                return
            if isinstance(item, Exception):
                raise item
            yield item
        raise SilenceError


def listen(source: AsyncIterator[Item], patience: Patience) -> Generator[Item, None, None]:
    """The SDKs' async clients are used, since only they can hang up on a server that sends nothing."""
    inbox = _Inbox[Item]()

    async def forward() -> None:
        try:
            async for item in source:
                inbox.put(item)
            inbox.put(None)
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            inbox.put(error)

    with _STARTING:
        task = asyncio.run_coroutine_threadsafe(forward(), _loop())
    try:
        yield from inbox.read(patience)
    finally:
        task.cancel()


def listen_to_pipe(pipe: IO[bytes], patience: Patience) -> Iterator[bytes]:
    """Its lines. The pipe is closed when its writer ends."""
    inbox = _Inbox[bytes]()

    def forward() -> None:
        with pipe:
            for line in pipe:
                inbox.put(line)
        inbox.put(None)

    threading.Thread(target=forward, daemon=True).start()
    return inbox.read(patience)


_STARTING = threading.Lock()  # a client's connections belong to one loop, so there must never be two


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model connections", daemon=True).start()
    return loop
