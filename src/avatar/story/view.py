"""A book and a character as they stand at a position. Prompts, exports and pages read only this.

Position N means "after chapter N"; 0 is before the story starts. Of a chapter that is only begun, the view
has the text that was read and nothing else, since all that was made of it was made with its end in sight.
"""

import json
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import Alias, Character, Line, Mention
from avatar.schemas.notes import ChapterSummary, Note, SceneNotes
from avatar.schemas.profile import (
    Portrayed,
    Profile,
    Relationship,
    Rule,
    Snapshot,
    Stance,
    Trait,
)
from avatar.schemas.record import Span
from avatar.schemas.story import Evidence, Fact, Scene
from avatar.store.book import BookFiles
from avatar.story.marks import Mark
from avatar.text.language import language_name, needs_a_reading
from avatar.text.listed_names import names_in
from avatar.text.name_forms import find_names
from avatar.text.names import Names, is_somebody
from avatar.text.prose import fold, plain, slug

Item = TypeVar("Item", bound=Portrayed)


class Story:
    """A book's files, read together, so that a later ingestion cannot mix two versions."""

    def __init__(self, files: BookFiles) -> None:
        files.require("chapters", "dialogues")
        self.files = files
        self.title, self.language = files.manifest.title, files.manifest.language
        self.language_name = language_name(self.language)
        self.text = files.text()
        self.chapters = files.read(Chapter)
        self.cast = files.read(Character)
        self.scenes = files.read(Scene)
        self.lines = files.read(Line)
        self.mentions = files.read(Mention)
        self.read_through = files.read_through
        is_read = files.is_up_to_date("read")
        self.notes = files.read(SceneNotes) if is_read else []
        self.summaries = files.read(ChapterSummary) if is_read else []
        self.facts = files.read(Fact) if is_read or files.is_up_to_date("facts") else []  # format 1's step
        for row in self.notes:  # in format 2, these amend the scenes
            self.scenes[row.scene] = self.scenes[row.scene].model_copy(
                update={"present": row.present, "private": row.private}
            )
        files.require("chapters", "dialogues")
        self.end = len(self.chapters)

    @cached_property
    def names(self) -> Names:
        return names_in(self.text, self.chapters, self.cast, self.language)

    @cached_property
    def mentions_of(self) -> dict[str, list[Mention]]:
        """By character id, in text order."""
        found = defaultdict(list)
        for mention in self.mentions:
            found[mention.character_id].append(mention)
        return found

    def character(self, character_id: str) -> Character:
        return next(each for each in self.cast if each.character_id == character_id)

    def lines_in(self, start: int, end: int) -> list[Line]:
        first = bisect_right(self.lines, start, key=lambda line: line.end)
        return self.lines[first : bisect_left(self.lines, end, key=lambda line: line.start)]


@dataclass(frozen=True)
class View:
    story: Story
    position: int
    offset: int | None = None  # how far the next chapter has been read. Only its text counts.

    @property
    def mark(self) -> Mark:
        return Mark(self.position, self.offset)

    @property
    def begun(self) -> Span | None:
        """What has been read of the next chapter."""
        if self.offset is None:
            return None
        return Span(
            chapter=self.position + 1, start=self.story.chapters[self.position].start, end=self.offset
        )

    @property
    def last_begun(self) -> int:
        """The last chapter of which any has been read."""
        return self.position + (self.offset is not None)

    @property
    def begun_text(self) -> str:
        return self.story.text[begun.start : begun.end] if (begun := self.begun) else ""

    @property
    def read_to(self) -> int:
        return self.mark.end(self.story.chapters)

    @property
    def is_noted(self) -> bool:
        """Whether the notes reach as far as the reader."""
        return self.position <= self.story.read_through and not self.begun

    @property
    def described(self) -> str:
        return self.mark.described(self.story.text, self.story.chapters)

    def later_people(self, text: str, known: str = "") -> list[str]:
        """The names in `text` of people whom the book brings in later, less those in `known`."""
        return self.story.names.later_people(text, self.position, f"{known} {self.begun_text}")

    @property
    def how_far_read(self) -> str:
        story = self.story
        if story.read_through == story.end:
            return "The model has read the whole book."
        if story.language != "en" and not story.read_through:
            return needs_a_reading(story.language).message
        done = (
            f"has read {story.read_through} of {story.end} chapters"
            if story.read_through
            else "has not read this book yet"
        )
        return f"The model {done}."

    @property
    def how_to_read_on(self) -> str:
        """In a terminal."""
        story = self.story
        if story.language != "en" and not story.read_through:
            return needs_a_reading(story.language, story.files.id).hint
        return f"`avatar ingest {story.files.id}` reads on." if story.read_through < story.end else ""

    @cached_property
    def unmasked(self) -> dict[str, str]:
        """Those who have proved by now to be somebody else, and who that is."""
        return _followed(self._links)

    @cached_property
    def _links(self) -> dict[str, str]:
        """From each disguise to the one beneath it, by the cast or the notes."""
        cast = self.story.cast
        found = {c.name: c.same_as for c in cast if c.same_as and (c.same_from or 0) <= self.position}
        for fact in (each for each in self.facts if each.kind == "relation" and each.relation == "alias"):
            if fact.object not in found and fact.subject not in found.values():
                found.setdefault(fact.subject, fact.object)
        met = {each.name for each in cast if each.first_chapter <= self.position}
        return {mask: name for mask, name in found.items() if {mask, name} <= met}

    @cached_property
    def shown_names(self) -> dict[str, str]:
        """What each character met so far is called here, by their name in the tables."""
        met = (each for each in self.story.cast if each.first_chapter <= self.position)
        names = {each.name: self.story.names.of(each, self.position) for each in met}
        return names | {mask: names[name] for mask, name in self.unmasked.items()}

    def unmasked_to(self, name: str) -> dict[str, str]:
        """Less the disguises that the reading says someone has not seen through."""
        hidden = {
            each.subject for each in self.facts if each.relation == "alias" and name not in each.known_by
        }
        return _followed({mask: owner for mask, owner in self._links.items() if mask not in hidden})

    def names_known_to(self, name: str) -> dict[str, str]:
        """`shown_names`, as one character has them."""
        known = self.unmasked_to(name)
        masks = (each for each in self.story.cast if each.name in self.unmasked)
        names = self.shown_names | {each.name: self.story.names.of(each, self.position) for each in masks}
        return names | {mask: names[owner] for mask, owner in known.items()}

    def identities(self, name: str) -> set[str]:
        """Someone's name in the tables, with those that have proved to be theirs."""
        return {name, *(mask for mask, owner in self.unmasked.items() if owner == name)}

    @cached_property
    def cast(self) -> list[Character]:
        speakers = (line.speaker or "" for line in self.story.lines if line.chapter <= self.position)
        lines = Counter(self.unmasked.get(name, name) for name in speakers)
        aliases: dict[str, dict[str, Alias]] = defaultdict(dict)
        for each in self.story.cast:
            for alias in (alias for alias in each.aliases if alias.first_chapter <= self.position):
                aliases[self.unmasked.get(each.name, each.name)].setdefault(alias.text, alias)
        met = [
            each.model_copy(
                update={
                    "name": self.shown_names[each.name],
                    "aliases": list(aliases[each.name].values()),
                    "lines": lines[each.name],
                    "narrates": (told := [chapter for chapter in each.narrates if chapter <= self.position]),
                    "is_narrator": bool(told),
                    "former_ids": [],
                    "reading_ids": [],
                    "same_as": None,
                    "same_from": None,
                }
            )
            for each in self.story.cast
            if each.name in self.shown_names and each.name not in self.unmasked
        ]
        return sorted(met, key=lambda each: -each.lines)

    @cached_property
    def newcomers(self) -> dict[str, str]:
        """By id, the fullest name printed so far of each who is first met in a begun chapter."""
        text, found = self.story.text, {}
        for each in (each for each in self.story.cast if each.first_chapter == self.position + 1):
            read = (m for m in self.story.mentions_of.get(each.character_id, []) if m.end <= self.read_to)
            if names := [name for m in read if not (name := plain(text[m.start : m.end])).islower()]:
                found[each.character_id] = max(names, key=len)
        return found

    def name_of(self, character: Character) -> str:
        """The rest of a begun chapter may tell a newcomer's real name."""
        return self.newcomers.get(character.character_id) or self.story.names.of(character, self.position)

    @cached_property
    def scenes(self) -> list[Scene]:
        """With names as in the tables."""
        return [
            scene.model_copy(update={"told": [each for each in scene.told if each.chapter <= self.position]})
            for scene in self.story.scenes
            if scene.chapter <= self.position
        ]

    @cached_property
    def begun_scenes(self) -> list[Scene]:
        """Cut at the mark, less any eavesdropper. Never shown: they decide what a character is given."""
        return [
            scene.model_copy(
                update={
                    "end": min(scene.end, self.read_to),
                    "present": [each for each in scene.present if each not in scene.overhears],
                    "private": [each for each in scene.private if each.start < self.read_to],
                    "told": [],
                }
            )
            for scene in self.story.scenes
            if scene.chapter > self.position and scene.start < self.read_to
        ]

    @cached_property
    def facts(self) -> list[Fact]:
        """Those that hold here, with names as in the tables."""
        return [
            fact.model_copy(
                update={
                    "until_chapter": None,
                    "learned": (learned := [each for each in fact.learned if each.chapter <= self.position]),
                    "known_by": [each.name for each in learned],
                }
            )
            for fact in self.story.facts
            if fact.from_chapter <= self.position < (fact.until_chapter or self.story.end + 1)
        ]

    @cached_property
    def notes(self) -> list[SceneNotes]:
        """With names as in the tables, outside the notes' own words."""
        return [row for row in self.story.notes if row.chapter <= self.position]

    def notes_known_to(self, name: str | None) -> list[tuple[Scene, Note]]:
        """None stands for the reader, who knows them all."""
        found = ((self.scenes[row.scene], note) for row in self.notes for note in row.notes)
        names = self.identities(name) if name else [None]
        return [pair for pair in found if any(pair[1].holds_for(each, self.position) for each in names)]

    def mentioned(self, text: str) -> list[Character]:
        """Those met so far whom a text names, in its order."""
        if self.story.language != "en":
            bearers = {
                alias.text: character
                for character in reversed(self.story.cast)
                for alias in character.aliases
                if max(character.first_chapter, alias.first_chapter) <= self.position
            }
            uses = find_names(text, bearers, self.story.language, any_case=True)
            return list({bearers[use.name].character_id: bearers[use.name] for use in uses}.values())
        rest, found = f" {fold(text)} ".replace("'s ", " "), {}
        aliases = [
            (fold(alias.text), character)
            for character in self.story.cast
            if character.first_chapter <= self.position and is_somebody(character)
            for alias in character.aliases
            if alias.first_chapter <= self.position and alias.text.islower() == character.name.islower()
        ]
        for alias, character in sorted(aliases, key=lambda pair: (-len(pair[0]), -pair[1].lines)):
            if alias and (place := rest.find(f" {alias} ")) >= 0:
                found[place] = character
                rest = rest.replace(f" {alias} ", f" {'-' * len(alias)} ")
        return list({found[place].character_id: found[place] for place in sorted(found)}.values())

    def profile(self, whole: Profile) -> Profile:
        me = self.story.character(whole.character_id)
        names = self.names_known_to(me.name)
        snapshots = [_renamed(each, names) for each in whole.snapshots if each.chapter <= self.position]
        return whole.model_copy(
            update={
                "name": self.name_of(me),
                "aliases": [alias for alias in me.aliases if alias.first_chapter <= self.position],
                "voice": whole.voice.model_copy(update={"samples": self._read(whole.voice.samples)}),
                "biography": self._holding(whole.biography),
                "big_five": {name: self._trait(trait) for name, trait in whole.big_five.items()},
                "speech_patterns": self._holding(whole.speech_patterns),
                "values": self._holding(whole.values),
                "reasoning_style": self._holding(whole.reasoning_style),
                "habits": self._holding(whole.habits),
                "relationships": self._relationships(me.name, whole.relationships, snapshots),
                "rules": [self._rule(rule) for rule in whole.rules if self._holds(rule)],
                "snapshots": snapshots,
            }
        )

    def published(self, profile: Profile) -> dict[str, Any]:
        """A view's profile as plain data. An id spells a full name, so one that tells too much is cut."""
        names = {each.character_id: each for each in self.story.cast}

        def cut(node: dict[str, Any]) -> dict[str, Any]:
            key = node.get("character_id", "")
            is_later = key in names and self.name_of(names[key]) != names[key].name
            if is_later or (key and self.later_people(key.replace("-", " ").title())):
                node["character_id"] = slug(node["name"])
            return node

        return dict(json.loads(profile.model_dump_json(), object_hook=cut))

    def _read(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        return [each for each in evidence if each.chapter <= self.position]

    def _holds(self, claim: Portrayed | Rule) -> bool:
        return claim.from_chapter <= self.position < (claim.until_chapter or self.position + 1)

    def _as_known(self, claim: Item) -> Item:
        return claim.model_copy(update={"evidence": self._read(claim.evidence), "until_chapter": None})

    def _holding(self, claims: Sequence[Item]) -> list[Item]:
        return [self._as_known(each) for each in claims if self._holds(each)]

    def _trait(self, trait: Trait) -> Trait:
        """Before the first portrait, its score stands without its words."""
        ratings = [*trait.earlier, trait]
        held = [each for each in ratings if each.from_chapter <= self.position]
        if not held:
            return Trait(score=ratings[0].score, evidence=[])
        return self._as_known(Trait.model_validate(dict(held[-1]) | {"earlier": []}))

    def _rule(self, rule: Rule) -> Rule:
        chapters = [chapter for chapter in rule.support_chapters if chapter <= self.position]
        seen = {"support": len(chapters), "support_chapters": chapters, "evidence": self._read(rule.evidence)}
        return rule.model_copy(update={**seen, "until_chapter": None})

    def _relationships(
        self, me: str, known: Sequence[Relationship], snapshots: Sequence[Snapshot]
    ) -> list[Relationship]:
        """The latest word on each, the closest first. `earlier` shows how it has moved."""
        histories: dict[str, list[Stance]] = defaultdict(list)
        for each in (*known, *(one for snapshot in snapshots for one in snapshot.relationships)):
            histories[each.character_id] += (
                s for s in (*each.earlier, each) if s.from_chapter <= self.position
            )
        closest = [each.character_id for each in snapshots[-1].relationships] if snapshots else []
        shown = self.names_known_to(me)
        names = {each.character_id: shown.get(each.name) for each in self.story.cast}
        standing = []
        for key in dict.fromkeys([*closest, *histories]):
            by_chapter = {each.from_chapter: each for each in histories[key]}
            if by_chapter and (name := names.get(key)):
                stances = [
                    {field: getattr(by_chapter[at], field) for field in Stance.model_fields}
                    for at in sorted(by_chapter)
                ]
                turns = [next(run) for _, run in groupby(stances, itemgetter("kind", "attitude"))]
                fields = {**stances[-1], "character_id": key, "name": name, "earlier": turns[:-1]}
                standing.append(Relationship.model_validate(fields))
        return self._without_aliases(me, standing)

    def _without_aliases(self, me: str, people: list[Relationship]) -> list[Relationship]:
        """Once a name has proved to be someone's disguise, the two are one."""
        cast = {each.character_id: each for each in self.story.cast}
        kept = {cast[each.character_id].name: each for each in people}
        for mask, name in self.unmasked_to(me).items():
            if mask in kept and name in kept:
                alias, person = (
                    self.story.names.of(cast[kept.pop(mask).character_id], self.position),
                    kept[name],
                )
                proof = (
                    e for f in self.facts if (f.subject, f.relation) == (mask, "alias") for e in f.evidence
                )
                text = f"{alias} is {person.name}. {person.description or ''}".strip()
                kept[name] = person.model_copy(
                    update={"description": text, "evidence": [*proof, *person.evidence]}
                )
        return list(kept.values())


def _renamed(snapshot: Snapshot, names: dict[str, str]) -> Snapshot:
    """The tables call people what the book does in the end."""
    people = [
        each.model_copy(update={"name": names[each.name]})
        for each in snapshot.relationships
        if each.name in names
    ]
    beliefs = [
        each.model_copy(update={"about": names[each.about]})
        for each in snapshot.beliefs
        if each.about in names
    ]
    return snapshot.model_copy(update={"relationships": people, "beliefs": beliefs})


def _followed(links: dict[str, str]) -> dict[str, str]:
    """Each disguise's last owner. One that leads in a circle is left out."""
    found = links
    for _ in links:
        found = {mask: links.get(name, name) for mask, name in found.items()}
    return {mask: name for mask, name in found.items() if name not in links}
