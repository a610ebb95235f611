"""Where the book says who somebody is. A search for their name would find any mention."""

import re
from collections.abc import Sequence
from itertools import islice

from avatar.schemas.dialogue import Character, Mention
from avatar.schemas.story import Scene
from avatar.story.view import View

EARLY = 12  # mentions; later ones take the person as known
NEAR = 60  # characters before a name in which a role may be given

_ROLE_AFTER = re.compile(r"(?:(?:, who)? (?:is|was)|,) (?:an?|the|my|his|her|our|their)\b")
_ROLE_BEFORE = re.compile(
    r"\b(?:(?:[Mm]y|[Hh]is|[Hh]er|[Oo]ur|[Tt]heir|the) (?:[a-z-]+ )?[a-z]+,|name (?:is|was)|named)"
    r"(?: [A-Z][\w.]+){0,2} $"
)


def _early(view: View, person: Character, scenes: Sequence[Scene]) -> list[Mention]:
    mentions = view.story.mentions_of.get(person.character_id, [])
    return list(islice((m for m in mentions if any(s.start <= m.start < s.end for s in scenes)), EARLY))


def introduction(view: View, person: Character, scenes: Sequence[Scene]) -> int | None:
    """The offset of an early mention that gives a role, such as "my cousin, Ned"; else of the first."""
    text, mentions = view.story.text, _early(view, person, scenes)
    with_role = (
        each.start
        for each in mentions
        if _ROLE_AFTER.match(text, each.end)
        or _ROLE_BEFORE.search(text, max(0, each.start - NEAR), each.start)
    )
    return next(with_role, mentions[0].start if mentions else None)
