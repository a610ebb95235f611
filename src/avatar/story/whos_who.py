"""Who each person is, as far as the reader knows."""

from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches

from avatar.schemas.dialogue import CONFIDENT, Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.notes import Note
from avatar.schemas.story import Evidence
from avatar.store.cast import find_character, matching
from avatar.story.excerpts import excerpt
from avatar.story.view import View
from avatar.text.prose import fold, listed, plain

MOST_ON_A_TOPIC = 2
NEAR_SPELLING = 0.8


@dataclass(frozen=True)
class Tie:
    relation: str  # what the person is to `other`
    other: str
    chapter: int


@dataclass(frozen=True)
class Entry:
    name: str
    aliases: list[str]
    description: str  # one line
    facts: list[Note]
    ties: list[Tie]
    first_named: Evidence | None
    first_seen: int | None  # None for someone who has only been spoken of
    last_seen: int | None

    def lines(self) -> list[str]:
        """For people to read. Numbers in brackets are chapters."""
        facts = [f"{fact.text} ({fact.evidence.chapter})" for fact in self.facts]
        ties = [f"{tie.relation.capitalize()} of {tie.other} ({tie.chapter})" for tie in self.ties]
        seen = (
            f"First seen in {self.first_seen}, last in {self.last_seen}."
            if self.first_seen
            else "Only spoken of."
        )
        named = (
            self.first_named and f"First named in {self.first_named.chapter}: {plain(self.first_named.text)}"
        )
        aliases = f"Also called {', '.join(self.aliases)}." if self.aliases else ""
        return [each for each in (self.description, aliases, *facts, *ties, seen, named) if each]


def find_met(view: View, name: str) -> Character:
    """By any alias or a near spelling. Only those met so far are looked at, so a miss tells nothing."""
    if not view.story.cast and view.story.language != "en":
        raise AvatarError(view.how_far_read, hint=view.how_to_read_on)
    # An id may spell a name that is still to come.
    cast = [each.model_copy(update={"character_id": f"\0{n}"}) for n, each in enumerate(view.cast)]
    names = {fold(text) for each in cast for text in (each.name, *(alias.text for alias in each.aliases))}
    spellings = sorted(names | {word for each in names for word in each.split() if len(word) > 3})
    if not matching(name, cast) and view.story.language != "en":  # it may have a particle or an ending
        name = next((view.shown_names[each.name] for each in view.mentioned(name)), name)
    near = [name] if matching(name, cast) else get_close_matches(fold(name), spellings, 1, NEAR_SPELLING)
    # "Mrs. Hale" is nearly "Mr. Hale", but is somebody else.
    if not near or {"mr", "mrs", "miss"} & ({*fold(name).split()} - {*fold(near[0]).split()}):
        raise AvatarError(
            f"Nobody called {name!r} has come into the book by {view.described}.",
            hint=f"`avatar cast {view.story.files.id}` lists those who have.",
        )
    return view.cast[cast.index(find_character(near[0], cast))]


def whos_who(view: View, person: Character, knower: str | None = None) -> Entry:
    """`person` is one of the view's cast. With a `knower`, only the notes that this character can know."""
    own = view.identities(view.story.character(person.character_id).name)
    facts, counts = [], Counter[str]()
    for _, note in view.notes_known_to(knower):
        if note.topic and any(map(note.is_about, own)) and counts[note.topic] < MOST_ON_A_TOPIC:
            counts[note.topic] += 1
            facts.append(note)
    ties = _ties(view, own, knower)
    chapters = [scene.chapter for scene in view.scenes if own.intersection(scene.present)]
    mentions = view.story.mentions_of.get(person.character_id, [])[:1]
    first = next((each for each in mentions if each.chapter <= view.position), None)
    named = None
    if first:
        around = excerpt(view, first)
        start, end = first.start - len(around.before), first.end + len(around.after)
        named = Evidence(chapter=first.chapter, start=start, end=end, text=view.story.text[start:end])
    return Entry(
        person.name,
        [alias.text for alias in person.aliases if alias.text != person.name],
        _description(view, person, own, facts, ties, knower),
        facts,
        ties,
        named,
        min(chapters, default=None),
        max(chapters, default=None),
    )


def _ties(view: View, own: set[str], knower: str | None) -> list[Tie]:
    """To the chief people first."""
    names, ranks = view.shown_names, {each.name: rank for rank, each in enumerate(view.cast)}
    found = {
        (fact.relation, names[fact.object]): fact.from_chapter
        for fact in reversed(view.facts)
        if fact.kind == "relation" and fact.subject in own and fact.object in names.keys() - own
        if knower is None or knower in fact.known_by
    }
    return sorted((Tie(*key, chapter) for key, chapter in found.items()), key=lambda tie: ranks[tie.other])


def _description(
    view: View, person: Character, own: set[str], facts: list[Note], ties: list[Tie], knower: str | None
) -> str:
    """The reading's own line is the reader's, and may hold what a character does not know."""
    lines = {
        each.subject: each.object for each in view.facts if each.relation == "is" and each.subject in own
    }
    if lines and knower is None:
        return lines.get(view.story.character(person.character_id).name) or [*lines.values()][-1]
    telling = sorted(facts, key=lambda note: note.topic != "work")
    parts = [
        "The narrator." if person.is_narrator else "",
        f"{ties[0].relation.capitalize()} of {ties[0].other}." if ties else "",
        telling[0].text if telling else "",
    ]
    if any(parts[1:]):
        return " ".join(filter(None, parts))
    company = Counter(
        view.shown_names[line.addressees[0]]
        for line in view.story.lines
        if line.speaker in own and line.chapter <= view.position and line.confidence >= CONFIDENT
        if line.addressees and line.addressees[0] in view.shown_names
    )
    others = listed([name for name, _ in company.most_common(2)])
    return (
        f"{parts[0]} {f'Talks with {others}.' if others else f'Comes up in {person.first_chapter}.'}".strip()
    )
