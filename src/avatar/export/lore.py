"""The people, places and events that a character knows of, for a card's lorebook."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from avatar.schemas.notes import Note
from avatar.schemas.profile import Profile
from avatar.schemas.story import Scene
from avatar.story.introductions import introduction
from avatar.story.recap import own_story
from avatar.story.view import View
from avatar.text.prose import RUNS_ON, content_words, count_words, listed, plain, sentences

EVENT_WORDS = 110  # in one entry, since a front end gives a lorebook little room
MOST_TIES = 4
MOST_FACTS = 4
EPISODE_KEYS = 5
TELLING = 0.7  # the share of a word's uses that makes it one chapter's own


@dataclass(frozen=True)
class LoreEntry:
    title: str
    keys: list[str]
    content: str


def lore_entries(view: View, profile: Profile) -> list[LoreEntry]:
    """People, the most talkative first; then places and things; then the character's own chapters."""
    me = view.story.character(profile.character_id).name
    named = [*_people(view, profile, me), *_places(view, me)]
    taken = {word for entry in named for key in entry.keys for word in content_words(key)}
    entries = (*named, *_episodes(view, profile, me, taken | {*content_words(me)}))
    return [entry for entry in entries if entry.keys and entry.content]


def described(view: View, me: str, subject: str) -> str:
    """The reading's line on somebody or something. It is the reader's, so `me` must know all behind it."""
    line = next((each for each in view.facts if (each.subject, each.relation) == (subject, "is")), None)
    unseen = view.unmasked.items() - view.unmasked_to(me).items()
    if line is None or any(subject in disguise for disguise in unseen):
        return ""
    own, named = view.identities(subject), _pattern(subject)
    notes = (note for row in view.notes if row.chapter <= line.from_chapter for note in row.notes)
    behind = (note for note in notes if own & {*note.people} or named.search(note.text))
    return line.object if all(note.known_to(me, view.position) != "unaware" for note in behind) else ""


def _pattern(name: str) -> re.Pattern[str]:
    if RUNS_ON.search(name):
        return re.compile(re.escape(name))
    return re.compile(rf"\b{re.escape(name.removeprefix('the '))}\b", re.IGNORECASE if name.islower() else 0)


def _people(view: View, profile: Profile, me: str) -> Iterator[LoreEntry]:
    """No entry says who has not met whom: a meeting may be told of, or lie before the book."""
    scenes = _witnessed(view, me)
    stances = {each.character_id: each.description for each in profile.relationships}
    known = [note for _, note in view.notes_known_to(me)]
    heard_of = {fact.subject for fact in view.facts if fact.kind == "person" and me in fact.known_by}
    heard_of |= {name for each in known for name in each.people} | {n for s in scenes for n in s.present}
    masks, shown = view.unmasked_to(me), view.names_known_to(me)
    ranks = {each.character_id: rank for rank, each in enumerate(view.cast)}
    for person in sorted(view.story.cast, key=lambda each: ranks.get(each.character_id, len(ranks))):
        own = {person.name, *(mask for mask, owner in masks.items() if owner == person.name)}
        if me in own or person.name in masks or person.name not in shown or not own & heard_of:
            continue
        notes = [note for note in known if own.intersection(note.people)]
        facts = [note for note in notes if note.topic and any(map(note.is_about, own))][:MOST_FACTS]
        line = described(view, me, person.name)
        events = _fitting([note for note in notes if not note.topic], own)
        is_bare = not (line or facts or events)
        parts = [
            line,
            _ties(view, me, own),
            *(note.text for note in facts),
            stances.get(person.character_id),
            *events,
            _sentence(view, scenes, introduction(view, person, scenes)) if is_bare else None,
        ]
        aliases = (
            alias.text
            for each in view.story.cast
            if each.name in own
            for alias in each.aliases
            if alias.first_chapter <= view.position
        )
        # A description, such as "the man", would set the entry off at every turn.
        keys = [each for each in dict.fromkeys([shown[person.name], *aliases]) if not each.islower()]
        yield _entry(shown[person.name], keys, parts)


def _ties(view: View, me: str, own: set[str]) -> str:
    """As "Friend and colleague of Ned; son of Lucy.", with the tie to `me` first."""
    names, relations = view.names_known_to(me), defaultdict(list)
    for fact in sorted(view.facts, key=lambda each: each.object != me):
        is_theirs = fact.kind == "relation" and fact.subject in own and fact.object in names.keys() - own
        if is_theirs and me in fact.known_by and fact.relation != "alias":
            relations[names[fact.object]].append(fact.relation)
    others = defaultdict(list)
    for other, kinds in [*relations.items()][:MOST_TIES]:
        others[listed([*dict.fromkeys(kinds)])].append(other)
    ties = [f"{kind} of {listed(people)}" for kind, people in others.items()]
    return _capital("; ".join(ties)) + "." if ties else ""


def _places(view: View, me: str) -> Iterator[LoreEntry]:
    scenes = _witnessed(view, me)
    known = [note for _, note in view.notes_known_to(me)]
    for fact in (each for each in view.facts if each.kind in ("place", "thing") and me in each.known_by):
        key, named = fact.subject.removeprefix("the "), _pattern(fact.subject)
        if told := _fitting([note for note in known if named.search(note.text)]):
            yield _entry(fact.subject, [key], [described(view, me, fact.subject), *told])
        else:
            found = (named.search(view.story.text, scene.start, scene.end) for scene in scenes)
            first = next((each.start() for each in found if each), None)
            yield _entry(fact.subject, [key], [_sentence(view, scenes, first)])


def _episodes(view: View, profile: Profile, me: str, taken: set[str]) -> Iterator[LoreEntry]:
    """Each is set off by words that its heading or notes hold, and that the other chapters seldom use."""
    chapters = view.story.chapters[: view.position]
    counts = [Counter(content_words(view.story.text[each.start : each.end])) for each in chapters]
    headings = Counter(word for each in view.story.chapters for word in {*content_words(each.title)})
    known = [note for _, note in view.notes_known_to(me) if not note.topic]
    for episode in own_story(view, profile):
        chapter, here = chapters[episode.chapter - 1], counts[episode.chapter - 1]
        notes = [note for note in known if note.evidence.chapter == episode.chapter]
        words = Counter(content_words(" ".join([episode.text, *(note.text for note in notes)])))
        titled = [word for word in content_words(chapter.title) if headings[word] == 1]
        telling = [
            word
            for word, count in words.most_common()
            if count > (word not in episode.text) and word not in taken
            if here[word] >= max(2, TELLING * sum(each[word] for each in counts))
        ]
        keys = [word for word in dict.fromkeys([*titled, *telling]) if len(word) > 4]
        more = [text for text in _fitting(notes) if text not in episode.text]
        yield LoreEntry(f"Chapter {episode.chapter}", keys[:EPISODE_KEYS], " ".join([episode.text, *more]))


def _fitting(notes: Sequence[Note], own: Collection[str] = ()) -> list[str]:
    """In order. Secrets and plans are kept first, then what is chiefly about `own`, then the latest."""
    ranked = sorted(notes, key=lambda note: (note.is_open, any(map(note.is_about, own))))[::-1]
    sizes = accumulate(count_words(note.text) for note in ranked)
    kept = ranked[:1] + [note for note, size in zip(ranked, sizes, strict=True) if size <= EVENT_WORDS]
    return list(dict.fromkeys(note.text for note in notes if note in kept))


def _entry(name: str, keys: list[str], parts: Sequence[str | None]) -> LoreEntry:
    """A front end sends only the content, so that begins with the name."""
    told = " ".join(filter(None, parts))
    return LoreEntry(name, keys, told and _capital(told if told.startswith(name) else f"{name}: {told}"))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _witnessed(view: View, me: str) -> list[Scene]:
    """The character's scenes, cut to the stretches that are not kept from them."""
    return [
        scene.model_copy(update={"start": start, "end": end})
        for scene in view.scenes
        if me in scene.present
        for start, end in scene.open_to(me)
    ]


def _sentence(view: View, scenes: Sequence[Scene], offset: int | None) -> str | None:
    for scene in (each for each in scenes if offset is not None and each.start <= offset < each.end):
        for start, end in sentences(view.story.text, scene.start, scene.end):
            if start <= (offset or 0) < end:
                return f"From the story: {plain(view.story.text[start:end])}"
    return None
