"""Everything that is known about a book before its lines are given out."""

from dataclasses import dataclass

from avatar.extractors.dialogue.cast import find_people, is_collection, number_people
from avatar.extractors.dialogue.linking import find_links
from avatar.extractors.dialogue.name_spans import find_names
from avatar.extractors.dialogue.narrator import UNNAMED, find_narrators
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.references import Reference, find_references
from avatar.extractors.dialogue.shared_names import Namesakes, settle_shared_names
from avatar.extractors.dialogue.tokens import Tokens, tokenize
from avatar.extractors.dialogue.turns import SpeechTurn, find_turns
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

    def renumber(self) -> None:
        """Point every reference at its person's place in `people`. Call it after a change to the cast."""
        for person in self.people:
            person.gender = person.likely_gender()
        number_people(self.people, self.namesakes, self.references)
        numbers = {person: number for number, person in enumerate(self.people)}
        for reference in self.references:
            narrator = self.narrators[self.tokens.paragraph[reference.first]]
            if reference.kind == "narrator" and narrator:
                reference.person, reference.options = numbers[narrator], (numbers[narrator],)

    def merge(self, kept: Person, absorbed: Person) -> None:
        kept.absorb(absorbed)
        self.people.remove(absorbed)
        self.narrators = [kept if narrator is absorbed else narrator for narrator in self.narrators]


def read_story(book: Book) -> ParsedBook:
    tokens = tokenize(book)
    references = find_references(tokens, find_names(tokens))
    turns = find_turns(tokens, references)
    collection = is_collection(tokens, references)
    story = ParsedBook(
        book.text, tokens, references, turns, find_people(tokens, references, turns, collection), {}, []
    )
    _add_narrators(book, story)
    for kept, absorbed in find_links(list(story.people), collection):
        story.merge(kept, absorbed)
    telling = {narrator for narrator in story.narrators if narrator}
    story.namesakes = settle_shared_names(tokens, story.people, telling)
    story.people = [person for person in story.people if person.mentions or person in telling]
    story.renumber()
    return story


def _add_narrators(book: Book, story: ParsedBook) -> None:
    number_people(story.people, {}, story.references)
    numbers = find_narrators(book, story.tokens, story.references, story.turns, story.people)
    known: dict[int, Person] = dict(enumerate(story.people))
    if UNNAMED in numbers:
        known[UNNAMED] = Person(label=NAMELESS)
        story.people.append(known[UNNAMED])
    story.narrators = [known.get(number) for number in numbers]
    for at, turn in enumerate(story.turns):
        narrator = story.narrators[story.tokens.paragraph[turn.first]]
        if narrator and turn.tag and turn.tag.subject.kind == "narrator":
            narrator.spoke.add(at)
