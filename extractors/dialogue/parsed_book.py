"""Everything that is known about a book before its lines are given out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from avatar.extractors.dialogue.cast import find_named, is_collection, number_people
from avatar.extractors.dialogue.linking import find_links
from avatar.extractors.dialogue.name_spans import find_names
from avatar.extractors.dialogue.naming import familiar_name
from avatar.extractors.dialogue.narrator import UNNAMED, find_narrators
from avatar.extractors.dialogue.people import MentionReader, Person
from avatar.extractors.dialogue.references import Reference, find_references
from avatar.extractors.dialogue.reveals import Reveal, explained_names, marriages
from avatar.extractors.dialogue.shared_names import (
    Namesakes,
    familiar_names,
    narrators_names,
    settle_shared_names,
)
from avatar.extractors.dialogue.tokens import Tokens, tokenize
from avatar.extractors.dialogue.turns import SpeechTurn, find_turns
from avatar.extractors.dialogue.unnamed import beings, relatives, walk_ons
from avatar.schemas.book import Book

NAMELESS = "Narrator"


@dataclass
class ParsedBook:
    text: str
    tokens: Tokens
    references: list[Reference]
    turns: list[SpeechTurn]
    people: list[Person]
    namesakes: Namesakes
    narrators: list[Person | None]  # of each paragraph
    read_speakers: dict[int, str] = field(default_factory=dict)  # ids in a model's reading, by quotation
    weighed: dict[object, Any] = field(default_factory=dict)  # by `attribute`, and shared between copies
    # What corrections have settled:
    speakers: dict[int, Person] = field(default_factory=dict)  # by quotation
    corrected_chapters: set[int] = field(default_factory=set)  # whose narrator was given
    disputed: set[tuple[Person | None, int]] = field(default_factory=set)  # who lost names in which chapter
    warnings: list[str] = field(default_factory=list)

    def person_read_as(self, key: str, chapter: int) -> Person | None:
        """A disguise is someone else until the chapter that reveals it."""
        bearers = [each for each in self.people if key in each.reading_ids]
        masks = [each for each in bearers if each.same_as and chapter < each.same_as[1]]
        return next(iter(masks or [each for each in bearers if not each.same_as]), None)

    def narrator_at(self, token: int) -> Person | None:
        return self.narrators[self.tokens.paragraph[token]]

    def renumber(self) -> None:
        """Point every reference at its person's place in `people`. Call it after a change to the cast."""
        for person in self.people:
            person.gender = person.likely_gender()
        number_people(self.people, self.namesakes, self.references)
        numbers = {person: number for number, person in enumerate(self.people)}
        for reference in self.references:
            narrator = self.narrator_at(reference.first)
            if reference.kind == "narrator" and narrator:
                reference.person, reference.options = numbers[narrator], (numbers[narrator],)

    def merge(self, kept: Person, absorbed: Person) -> None:
        kept.absorb(absorbed)
        self.people.remove(absorbed)
        self.narrators = [kept if narrator is absorbed else narrator for narrator in self.narrators]
        for mask in self.people:
            if mask.same_as and mask.same_as[0] is absorbed:
                mask.same_as = None if mask is kept else (kept, mask.same_as[1])

    def reveal(self, one: Person, other: Person, chapter: int) -> None:
        """Two are one from a chapter on. What came before stays apart, so that the link spoils nothing."""
        earlier = [each for each in other.mentions if self.tokens.chapter(each.first) < chapter]
        is_met = any(self.tokens.chapter(each.first) < chapter for each in one.mentions)
        is_met = is_met or any(first < chapter for first in one.read_names.values())
        named = {name: first for name, first in other.read_names.items() if first < chapter}
        if (earlier or named) and is_met:
            mask = replace(other, mentions=earlier, forms=Counter(each.name for each in earlier))
            mask.read_names = named
            other.read_names = {name: max(first, chapter) for name, first in other.read_names.items()}
            mask.same_as, mask.former_names = (one, chapter), []
            other.mentions = [each for each in other.mentions if self.tokens.chapter(each.first) >= chapter]
            for inner in self.people:  # a disguise of the disguise does not lead to the true name sooner
                if inner.same_as and inner.same_as[0] is other and inner.same_as[1] < chapter:
                    inner.same_as = mask, inner.same_as[1]
            self.people.append(mask)
            self.narrators = [
                mask if narrator is other and paragraph.chapter < chapter else narrator
                for narrator, paragraph in zip(self.narrators, self.tokens.paragraphs, strict=True)
            ]
        self.merge(one, other)


def read_story(book: Book) -> ParsedBook:
    tokens = tokenize(book)
    references = find_references(tokens, find_names(tokens))
    turns = find_turns(tokens, references)
    collection, reader = is_collection(tokens, references), MentionReader(tokens, references, turns)
    named = find_named(reader, references, collection)
    story = ParsedBook(book.text, tokens, references, turns, named, {}, [])
    _add_narrators(book, story)
    kin = [] if collection else list(relatives(reader, references, story.narrators))
    story.people += [*(person for person, _ in kin), *(() if collection else beings(reader, references))]
    _link(story, reader, collection)
    telling = {narrator for narrator in story.narrators if narrator}
    story.namesakes = settle_shared_names(reader, story.people, telling)
    story.people = [person for person in story.people if person.mentions or person in telling]
    for person, noun in kin:
        if person.is_figure and (narrator := story.narrator_at(person.mentions[0].first)):
            person.label = f"{familiar_name(story.text, tokens, narrator)}'s {noun}"
    story.people += walk_ons(reader, references, collection)
    story.renumber()
    return story


def _link(story: ParsedBook, reader: MentionReader, collection: bool) -> None:
    """Joins people, on the plainest evidence first."""

    def join(reveals: Iterable[Reveal]) -> None:
        for *pair, chapter in list(reveals):
            if all(person in story.people and not person.same_as for person in pair):
                kept, other = sorted(pair, key=lambda person: -len(person.mentions))
                story.reveal(kept, other, chapter)

    for kept, absorbed in find_links(list(story.people), collection):
        story.merge(kept, absorbed)
    join(explained_names(story.tokens, story.people, story.turns))
    for kept, absorbed in list(narrators_names(reader, story.people, story.narrators)):
        story.merge(kept, absorbed)
    telling = set(story.narrators)
    others = [each for each in story.people if each not in telling]
    for kept, absorbed in list(familiar_names(reader, others)):
        story.merge(kept, absorbed)
    join(marriages(story.tokens, story.people))


def _add_narrators(book: Book, story: ParsedBook) -> None:
    number_people(story.people, {}, story.references)
    numbers = find_narrators(book, story.tokens, story.references, story.turns, story.people)
    known: dict[int, Person] = dict(enumerate(story.people))
    if UNNAMED in numbers:
        known[UNNAMED] = Person(label=NAMELESS)
        story.people.append(known[UNNAMED])
    story.narrators = [known.get(number) for number in numbers]
    for at, turn in enumerate(story.turns):
        narrator = story.narrator_at(turn.first)
        if narrator and turn.tag and turn.tag.subject.kind == "narrator":
            narrator.spoke.add(at)
