"""Where the book says who somebody is. A search for their name would find any mention."""

import re
from collections.abc import Sequence
from itertools import islice

from avatar.schemas.dialogue import Character
from avatar.schemas.story import Scene
from avatar.story.view import View

EARLY = 12  # mentions; later ones take the person as known
NEAR = 60  # characters before a name in which a role may be given

_ROLE_AFTER = re.compile(r"(?:(?:, who)? (?:is|was)|,) (?:an?|the|my|his|her|our|their)\b")
_ROLE_BEFORE = re.compile(
    r"\b(?:(?:[Mm]y|[Hh]is|[Hh]er|[Oo]ur|[Tt]heir|the) (?:[a-z-]+ )?[a-z]+,|name (?:is|was)|named)"
    r"(?: [A-Z][\w.]+){0,2} $"
)


def introduction(view: View, person: Character, scenes: Sequence[Scene]) -> int | None:
    """The offset of an early mention that gives a role, such as "my cousin, Ned"; else of the first."""
    # Everyone's names are matched, longest first, so that "Darcy" is not found in "Miss Darcy".
    names = sorted({alias.text for each in view.story.cast for alias in each.aliases}, key=len, reverse=True)
    pattern, text = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b"), view.story.text
    own = {alias.text for alias in person.aliases if alias.first_chapter <= view.position}
    found = (each for scene in scenes for each in pattern.finditer(text, scene.start, scene.end))
    mentions = [each.span() for each in islice((each for each in found if each[0] in own), EARLY)]
    with_role = [
        start
        for start, end in mentions
        if _ROLE_AFTER.match(text, end) or _ROLE_BEFORE.search(text, max(0, start - NEAR), start)
    ]
    return next(iter(with_role), mentions[0][0] if mentions else None)
