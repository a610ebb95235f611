"""Makes independent model calls at once, where the back end allows."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from avatar.schemas.model import LanguageModel

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_concurrently(
    model: LanguageModel | None, work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """The results in order. After a failure, calls under way finish and no more are begun."""
    if model is None or model.concurrency == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(model.concurrency) as pool:
        return list(pool.map(work, items))
