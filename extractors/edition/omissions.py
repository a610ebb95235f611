"""What is left out of the story."""

from collections import Counter

from avatar.schemas.book import Omission

MOST_LISTED = 1000
OPENING = 80  # characters
UNLISTED = ("page markers", "headings", "illustrations")


class Omissions(Counter[str]):
    """Characters by reason, and a list of the passages among them."""

    def __init__(self) -> None:
        super().__init__()
        self.listed: list[Omission] = []

    def note(self, reason: str, text: str, characters: int | None = None) -> None:
        size = len(text) if characters is None else characters
        self[reason] += size
        if size and reason not in UNLISTED and len(text.split()) > 2 and len(self.listed) < MOST_LISTED:
            self.listed.append(
                Omission(
                    reason=reason, characters=size, opening=" ".join(text[: 2 * OPENING].split())[:OPENING]
                )
            )
