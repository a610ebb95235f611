"""Writes who a character is, from the view at a position."""

from collections.abc import Callable
from itertools import groupby, islice
from math import ceil

from avatar.schemas.profile import Profile, Relationship, TraitName
from avatar.story.recap import own_story, shortened
from avatar.story.view import View
from avatar.templates import render
from avatar.text.conventions import conventions_of
from avatar.text.prose import plain

FULL_BUDGET = 12_000  # tokens
TOKENS_A_STORY_WORD = 7  # of the budget
MOST_STORY_WORDS = 1000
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
    budget = int(
        budget / (1 if view.story.language == "en" else conventions_of(view.story.language).word_cost)
    )
    share = min(1.0, budget / FULL_BUDGET)
    leanings = {name: trait.score - 0.5 for name, trait in profile.big_five.items()}
    title_spoils = view.story.names.unmet(
        f"of {view.story.title}", view.position, profile.name, strangers=False
    )
    is_series = bool(view.story.files.manifest.parts)  # its title is only its id
    return render(
        __file__,
        "soul",
        profile=profile,
        is_english=view.story.language == "en",
        most=max(2, ceil(7 * share)),
        title=None if title_spoils or is_series else view.story.title,
        traits=[POLES[name][leaning > 0] for name, leaning in leanings.items() if abs(leaning) >= MARKED],
        samples=[plain(each.text) for each in profile.voice.samples[-max(1, int(12 * share)) :]],
        tones=_tones(leanings),
        biography=_biography(profile, max(2, ceil(4 * share))),
        people=_people(profile, max(5, int(16 * share))),
        story=(
            story := shortened(own_story(view, profile), min(budget // TOKENS_A_STORY_WORD, MOST_STORY_WORDS))
        ),
        lately=_lately(profile, has_story=bool(story)),
    )


def cut_to_fit(soul: str, tokens: int, count: Callable[[str], int]) -> str:
    """In some languages even the fewest parts are too much for a small model, so the longest lose lines."""
    parts = [part.split("\n") for part in soul.split("\n\n")]
    while count(soul) > tokens and (long := [part for part in parts if len(part) > 2]):
        part = max(long, key=lambda lines: count("".join(lines)))
        del part[-2]  # the last may be the latest news
        soul = "\n\n".join(map("\n".join, parts))
    return soul


def _biography(profile: Profile, most: int) -> list[str | None]:
    """The first claims on each topic. The family is listed with the other people."""
    claims = sorted(
        (each for each in profile.biography if each.name != "family"), key=lambda each: each.name or ""
    )
    topics = groupby(claims, lambda each: each.name)
    return [claim.description for _, claims in topics for claim in islice(claims, most)]


def _people(profile: Profile, most: int) -> list[Relationship]:
    """The closest, and as many again of those with a tie."""
    tied = [each for each in profile.relationships[most:] if each.kind]
    return [*profile.relationships[:most], *tied[: most + 2]]


def _lately(profile: Profile, *, has_story: bool) -> list[str]:
    if not profile.snapshots:
        return []
    latest = profile.snapshots[-1]
    lines = [
        "" if has_story else latest.summary,
        latest.feeling,
        *(goal.description for goal in latest.goals),
    ]
    return [line for line in lines if line]


def _tones(leanings: dict[TraitName, float]) -> dict[str, str]:
    def pick(trait: TraitName, low: str, high: str) -> str:
        return high if leanings.get(trait, 0) >= 0 else low

    return {
        "Small talk": pick("extraversion", "dry", "lively"),
        "A problem": pick("conscientiousness", "quick and instinctive", "exact and orderly"),
        "Trouble": pick("agreeableness", "blunt but useful", "gentle and useful"),
        "A challenge": pick("neuroticism", "unruffled", "heated"),
    }
