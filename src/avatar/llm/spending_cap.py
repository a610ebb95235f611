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

    def affordable(self, tokens: int, after: int = 0) -> int:
        """At most a quarter of what is left, which the other calls under way need too."""
        return (
            tokens
            if self.limit is None
            else min(tokens, max(0, self.limit - self.spent - self.promised - after) // 4)
        )

    @contextmanager
    def reserved(self, tokens: int, spare: int = 0) -> Iterator[int]:
        """Room for one call, so that calls made side by side cannot pass the limit together.

        Yields how much of `spare` there is room for as well.
        """
        with _LOCK:
            if self.limit is not None and self.spent + self.promised + tokens > self.limit:
                raise SpendingCapError(
                    f"Stopped at --max-tokens-total, with {self.spent:,} of {self.limit:,} tokens used. "
                    "Every answer so far is kept: run the command again to go on."
                )
            spare = self.affordable(spare, tokens)
            tokens += spare
            self.promised += tokens
        try:
            yield spare
        finally:
            with _LOCK:
                self.promised -= tokens
