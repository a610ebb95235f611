"""What lay behind a reply. It is stored with the turn."""

from pydantic import BaseModel

from avatar.runtime.grounds import Grounds
from avatar.runtime.mind.thoughts import Thoughts
from avatar.schemas.profile import Profile
from avatar.schemas.story import Evidence

KNOWING = {"saw": "was there", "told": "was told", "unaware": "does not know"}


class Why(BaseModel):
    query: str = ""
    sources: list[Evidence] = []
    beliefs: list[str] = []
    desires: list[str] = []
    rules: list[str] = []
    thoughts: Thoughts = Thoughts()
    rejections: list[str] = []


def explain(profile: Profile, grounds: Grounds, thoughts: Thoughts) -> Why:
    latest = profile.snapshots[-1] if profile.snapshots else None
    beliefs = [*([latest.summary] if latest and latest.summary else []), *grounds.people]
    beliefs += [f"Has never heard of {each}." for each in grounds.unheard_of]
    if grounds.belief and grounds.belief.third:
        thinks = "does not think" if grounds.belief.knowing == "unaware" else "thinks"
        beliefs.append(f"{grounds.belief.other} {thinks} that {grounds.belief.third} knows.")
    elif grounds.belief:
        beliefs.append(f"{grounds.belief.other} {KNOWING[grounds.belief.knowing]}.")
    return Why(
        query=grounds.query,
        sources=[each.source for each in grounds.recollections],
        beliefs=beliefs,
        desires=[goal.description for goal in latest.goals if goal.description] if latest else [],
        rules=[f"When {rule.trigger}, {rule.action}." for rule in grounds.rules],
        thoughts=thoughts,
    )
