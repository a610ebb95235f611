"""A card's description, personality, scenario and openings, from the reading as it stands at a position."""

from collections.abc import Sequence
from functools import partial

from avatar.export.example_dialogue import last_exchange
from avatar.export.lore import described
from avatar.schemas.profile import Profile, Relationship
from avatar.story.recap import own_story, shortened
from avatar.story.soul import MARKED, POLES
from avatar.story.view import View
from avatar.templates import render
from avatar.text.prose import plain

# The format has no escapes, so the brackets of {{user}}, <START> and HTML give way to lookalikes.
LOOKALIKES = str.maketrans("{}<>", "｛｝‹›")
# These fields go with every message, so the rest is left to the lorebook.
STORY_WORDS = 240
MOST_PEOPLE = 6


def inert(text: str) -> str:
    return text.translate(LOOKALIKES)


def description(view: View, profile: Profile) -> str:
    story, me = view.story, view.story.character(profile.character_id).name
    title_spoils = story.names.unmet(f"of {story.title}", view.position, profile.name, strangers=False)
    is_series = bool(story.files.manifest.parts)  # its title is only its id
    life = [each for each in profile.biography if each.description]
    return render(
        __file__,
        "card_description",
        profile=profile,
        title=None if title_spoils or is_series else story.title,
        line=described(view, me, me),
        looks=[each.description for each in life if each.name == "looks"],
        life=[each.description for each in life if each.name != "looks"],
        samples=[plain(each.text) for each in profile.voice.samples[-3:]],
        people=_closest(view, profile, me),
        story=shortened(own_story(view, profile)[:-1], STORY_WORDS),  # the last is in the scenario
    )


def personality(profile: Profile) -> str:
    traits = profile.big_five
    marked = (name for name, trait in traits.items() if abs(trait.score - 0.5) >= MARKED)
    words = [POLES[name][traits[name].score > 0.5] for name in marked]
    return render(__file__, "card_personality", profile=profile, words=words)


def scenario(view: View, profile: Profile) -> str:
    me = view.story.character(profile.character_id).name
    last = next((scene for scene in reversed(view.scenes) if me in scene.present), None)
    company = [view.names_known_to(me)[name] for name in last.present if name != me] if last else []
    return render(__file__, "card_scenario", company=[*map(inert, company)], **_moment(view, profile))


def openings(view: View, profile: Profile, greetings: Sequence[str]) -> list[str]:
    """A scene for each of a model's greetings. With none, the user walks in on the book's latest talk."""
    scene = partial(render, __file__, "card_greeting", **_moment(view, profile), greeting="", talk=())
    if greetings:
        return [scene(greeting=inert(each)) for each in greetings]
    talk = last_exchange(view, profile)
    return [scene(talk=[*map(inert, talk)]), scene()] if talk else [scene()]


def _moment(view: View, profile: Profile) -> dict[str, str]:
    """Where the character is, what has just happened, and what they feel and want."""
    lately = "".join(each.text for each in own_story(view, profile)[-1:])
    now = profile.snapshots[-1] if profile.snapshots and lately else None
    moment = {
        "place": _home(view, profile),
        "lately": lately,
        "feeling": now.feeling if now else "",
        "wish": " ".join(goal.description or "" for goal in now.goals) if now else "",
    }
    # An asterisk would end the narration.
    return {name: inert(text).replace("*", "") for name, text in moment.items()}


def _home(view: View, profile: Profile) -> str:
    """Only if their latest chapter names it, since they may be far away."""
    me = view.story.character(profile.character_id).name
    scenes = [scene for scene in view.scenes if me in scene.present]
    latest = "".join(view.story.text[s.start : s.end] for s in scenes if s.chapter == scenes[-1].chapter)
    homes = "".join(each.description or "" for each in profile.biography if each.name == "home")
    places = (fact.subject for fact in view.facts if fact.kind == "place")
    found = next((each for each in places if each in homes and each in plain(latest)), "")
    return found[:1].upper() + found[1:]


def _closest(view: View, profile: Profile, me: str) -> list[Relationship]:
    """Those who share the most chapters with the character, and of those the latest."""

    def shared(person: Relationship) -> tuple[int, int]:
        pair = {me, view.story.character(person.character_id).name}
        chapters = {scene.chapter for scene in view.scenes if pair <= {*scene.present}}
        return len(chapters) + bool(person.kind and person.description), max(chapters, default=0)

    people = [each for each in profile.relationships if each.kind or each.description]
    return sorted(people, key=shared, reverse=True)[:MOST_PEOPLE]
