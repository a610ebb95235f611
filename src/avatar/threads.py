"""Makes independent model calls at once, where the back end allows."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def as_finished(
    workers: int, work: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[tuple[int, Result]]:
    """Each item's number and result. A failure is raised after the results of the calls under way."""
    if workers == 1:
        yield from enumerate(map(work, items))
        return
    waiting, failure = enumerate(items), None
    running: dict[Future[Result], int] = {}
    pool = ThreadPoolExecutor(workers)
    try:
        while True:
            for number, item in islice(waiting, 0 if failure else workers - len(running)):
                running[pool.submit(work, item)] = number
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                number = running.pop(future)
                if error := future.exception():
                    failure = failure or error
                else:
                    yield number, future.result()
    finally:
        pool.shutdown(wait=False)  # after Ctrl-C, the caller stops what is under way
    if failure:
        raise failure
