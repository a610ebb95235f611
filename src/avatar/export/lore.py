"""The people, places and events that a character knows of, for a card's lorebook."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from avatar.schemas.profile import Profile
from avatar.schemas.story import Scene
from avatar.story.introductions import introduction
from avatar.story.recap import own_story
from avatar.story.view import View
from avatar.story.whos_who import whos_who
from avatar.templates import render
from avatar.text.prose import content_words, plain, sentences

LAST_EVENTS = 3
MOST_TIES = 4
EPISODE_KEYS = 4


@dataclass(frozen=True)
class LoreEntry:
    title: str
    keys: list[str]
    content: str


def lore_entries(view: View, profile: Profile) -> list[LoreEntry]:
    """People, the most talkative first; then places; then the chapters of the character's own story."""
    me = view.story.character(profile.character_id).name
    entries = (*_people(view, profile, me), *_places(view, me), *_episodes(view, profile))
    return [entry for entry in entries if entry.keys and entry.content]


def _people(view: View, profile: Profile, me: str) -> Iterator[LoreEntry]:
    scenes = [scene for scene in view.scenes if me in scene.present]
    stances = {each.character_id: each for each in profile.relationships}
    heard_of = {fact.subject for fact in view.facts if fact.kind == "person" and me in fact.known_by}
    events = [note for _, note in view.notes_known_to(me) if note.kind != "fact"]
    for person in view.cast:
        own = view.identities(view.story.character(person.character_id).name)
        has_met = any(own.intersection(scene.present) for scene in scenes)
        if me in own or not (has_met or own & heard_of):
            continue
        entry = whos_who(view, person, me)
        lately = [note.text for note in events if own.intersection(note.people)][-LAST_EVENTS:]
        quoted = (
            None if entry.facts or lately else _sentence(view, scenes, introduction(view, person, scenes), me)
        )
        values = {"entry": entry, "ties": entry.ties[:MOST_TIES], "stance": stances.get(person.character_id)}
        content = render(
            __file__, "lore", me=profile.name, has_met=has_met, lately=lately, quoted=quoted, **values
        )
        # A description, such as "the man", would set the entry off at every turn.
        yield LoreEntry(
            person.name, [each for each in (person.name, *entry.aliases) if not each.islower()], content
        )


def _places(view: View, me: str) -> Iterator[LoreEntry]:
    scenes = [scene for scene in view.scenes if me in scene.present]
    notes = [note.text for _, note in view.notes_known_to(me)]
    for fact in (each for each in view.facts if each.kind in ("place", "thing") and me in each.known_by):
        named = re.compile(rf"\b{re.escape(fact.subject)}\b")
        found = (named.search(view.story.text, scene.start, scene.end) for scene in scenes)
        first = _sentence(view, scenes, next((each.start() for each in found if each), None), me)
        told = [text for text in notes if named.search(text)][-LAST_EVENTS:]
        yield LoreEntry(
            fact.subject, [fact.subject], " ".join(told) or (f"From the story: {first}" if first else "")
        )


def _episodes(view: View, profile: Profile) -> Iterator[LoreEntry]:
    """Each is set off by the words that the rest of the story so far uses least."""
    episodes = own_story(view, profile)
    end = view.story.chapters[view.position - 1].end if view.position else 0
    counts = Counter(content_words(view.story.text[:end]))
    for episode in episodes:
        words = {word for word in content_words(episode.text) if len(word) > 3 and counts[word]}
        keys = sorted(words, key=lambda word: (counts[word], word))[:EPISODE_KEYS]
        yield LoreEntry(f"Chapter {episode.chapter}", keys, episode.text)


def _sentence(view: View, scenes: Sequence[Scene], offset: int | None, me: str) -> str | None:
    """The sentence at an offset, unless it is kept from the character."""
    for scene in (each for each in scenes if offset is not None and each.start <= offset < each.end):
        for start, end in sentences(view.story.text, scene.start, scene.end):
            if start <= (offset or 0) < end and not scene.hides(start, end, me):
                return plain(view.story.text[start:end])
    return None
