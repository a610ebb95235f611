"""Tells whether a step was made as it would be made now."""

from avatar.schemas.manifest import Stage
from avatar.store.book import digest

# Raise one when a change alters what that stage writes, and stored books should have it too.
# The reading has none: it costs money, so no change of ours asks for it again.
VERSIONS: dict[Stage, int] = {"chapters": 1, "dialogues": 3, "index": 1, "profile": 1}


def fingerprint(stage: Stage, *settings: object) -> str:
    return digest(repr([VERSIONS[stage], *settings]))
