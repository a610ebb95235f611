"""The tokens that one run may spend."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from avatar.schemas.errors import AvatarError

_LOCK = threading.Lock()


class SpendingCapError(AvatarError):
    """The next call would pass the limit."""


@dataclass
class SpendingCap:
    limit: int | None = None
    spent: int = 0
    promised: int = 0  # to the calls that are under way

    def part(self, parts: int) -> "SpendingCap":
        return SpendingCap(None if self.limit is None else self.limit // parts)

    def spend(self, tokens: int) -> None:
        with _LOCK:
            self.spent += tokens

    @contextmanager
    def reserved(self, tokens: int) -> Iterator[None]:
        """Room for one call, so that calls made side by side cannot pass the limit together."""
        with _LOCK:
            if self.limit is not None and self.spent + self.promised + tokens > self.limit:
                raise SpendingCapError(
                    f"Stopped at --max-tokens-total, with {self.spent:,} of {self.limit:,} tokens used. "
                    "Every answer so far is kept: run the command again to go on."
                )
            self.promised += tokens
        try:
            yield
        finally:
            with _LOCK:
                self.promised -= tokens
