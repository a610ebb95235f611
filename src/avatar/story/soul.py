"""Writes who a character is, from the view at a position."""

from math import ceil

from avatar.schemas.profile import Profile, Relationship, TraitName
from avatar.story.view import View
from avatar.templates import render
from avatar.text.prose import plain

FULL_BUDGET = 12_000  # tokens
MARKED = 0.1  # how far from the middle a trait must lie to be mentioned
POLES: dict[TraitName, tuple[str, str]] = {
    "openness": ("conventional", "curious"),
    "conscientiousness": ("impulsive", "methodical"),
    "extraversion": ("reserved", "outspoken"),
    "agreeableness": ("sharp", "kind"),
    "neuroticism": ("calm", "easily stirred"),
}


def write_soul(view: View, profile: Profile, budget: int = FULL_BUDGET) -> str:
    """`profile` is the view's. A smaller prompt budget gets fewer of each part."""
    share = min(1.0, budget / FULL_BUDGET)
    leanings = {name: trait.score - 0.5 for name, trait in profile.big_five.items()}
    latest = profile.snapshots[-1] if profile.snapshots else None
    title_spoils = view.story.names.unmet(
        f"of {view.story.title}", view.position, profile.name, strangers=False
    )
    beliefs = (
        [plain(each.description or "") for each in latest.knowledge[-max(1, int(6 * share)) :]]
        if latest
        else []
    )
    return render(
        __file__,
        "soul",
        profile=profile,
        most=ceil(7 * share),
        title=None if title_spoils else view.story.title,
        traits=[POLES[name][leaning > 0] for name, leaning in leanings.items() if abs(leaning) >= MARKED],
        samples=[plain(each.text) for each in profile.voice.samples[-max(1, int(12 * share)) :]],
        tones=_tones(leanings),
        people=people(profile)[: max(5, int(12 * share))],
        latest=latest,
        beliefs=list(dict.fromkeys([*beliefs, *([latest.summary] if latest and latest.summary else [])])),
    )


def people(profile: Profile) -> list[Relationship]:
    """The chief relationships, then any others from the latest snapshot."""
    traced = profile.snapshots[-1].relationships if profile.snapshots else []
    chief = {each.character_id for each in profile.relationships}
    return [*profile.relationships, *(each for each in traced if each.character_id not in chief)]


def _tones(leanings: dict[TraitName, float]) -> dict[str, str]:
    def pick(trait: TraitName, low: str, high: str) -> str:
        return high if leanings.get(trait, 0) >= 0 else low

    return {
        "Small talk": pick("extraversion", "brief and dry", "lively"),
        "A problem": pick("conscientiousness", "quick and instinctive", "exact and orderly"),
        "Trouble": pick("agreeableness", "blunt but useful", "gentle and useful"),
        "A challenge": pick("neuroticism", "unruffled", "heated"),
    }
