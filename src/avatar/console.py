"""Notes, warnings and progress, all on stderr."""

import logging
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console

Item = TypeVar("Item")

LOG_INTERVAL = 30  # seconds between progress lines when stderr is not a terminal
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

stderr = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """The text without the control characters that a terminal would obey."""
    return CONTROL.sub("", text)


def note(message: str) -> None:
    stderr.print(printable(message), style="dim")


def warn(message: str) -> None:
    stderr.print(printable(message), style="yellow")


class Warnings(logging.Handler):
    """Shows what is logged as warnings, since it may quote a book, a client or a server."""

    def emit(self, record: logging.LogRecord) -> None:
        warn(self.format(record))


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Show a bar with the time remaining. Yields the function to call after each step."""
    label = printable(label)
    if not stderr.is_terminal or threading.current_thread() is not threading.main_thread():
        yield _logged_steps(label, total)
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=stderr, transient=True, speed_estimate_period=600) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


def track(items: Sequence[Item], label: str) -> Iterator[Item]:
    with progress(label, len(items)) as advance:
        for item in items:
            yield item
            advance()


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.1f} min"


def _logged_steps(label: str, total: int) -> Callable[[], None]:
    began = logged = 0.0
    done = 0

    def advance() -> None:
        nonlocal began, done, logged
        done += 1
        now = time.monotonic()
        if done == 1:  # the first step may have waited for a model to download
            began = logged = now
        elif now - logged >= LOG_INTERVAL and done < total:
            logged, left = now, (now - began) / (done - 1) * (total - done)
            note(f"{label}: {done} of {total}, about {duration(left)} left")

    return advance
