"""Everything that is known about a book before its lines are given out."""

from dataclasses import dataclass

from avatar.extractors.dialogue.cast import Rivals, find_people, number_people
from avatar.extractors.dialogue.names import find_names
from avatar.extractors.dialogue.narrator import UNNAMED, find_narrators
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.references import NOBODY, Reference, find_references
from avatar.extractors.dialogue.tokens import Tokens, tokenize
from avatar.extractors.dialogue.turns import Turn, find_turns
from avatar.schemas.book import Book


@dataclass
class Story:
    text: str
    tokens: Tokens
    references: list[Reference]
    turns: list[Turn]
    people: list[Person]
    rivals: Rivals
    narrators: list[Person | None]  # of each paragraph

    def renumber(self) -> None:
        """Point every reference at its person's place in `people`. Call it after a change to the cast."""
        number_people(self.people, self.rivals, self.references)
        numbers = {person: number for number, person in enumerate(self.people)}
        for reference in self.references:
            narrator = self.narrators[self.tokens.paragraph[reference.first]]
            if reference.kind == "narrator" and narrator:
                reference.person, reference.options = numbers[narrator], (numbers[narrator],)

    def merge(self, kept: Person, absorbed: Person) -> None:
        kept.absorb(absorbed)
        self.people.remove(absorbed)
        self.narrators = [kept if narrator is absorbed else narrator for narrator in self.narrators]


def read_story(book: Book) -> Story:
    tokens = tokenize(book)
    references = find_references(tokens, find_names(tokens))
    turns = find_turns(tokens, references)
    people, rivals = find_people(tokens, references, turns)
    number_people(people, rivals, references)
    numbers = find_narrators(book, tokens, references, turns, people)
    known = {NOBODY: None, UNNAMED: Person(label="Narrator"), **dict(enumerate(people))}
    narrators = [known[number] for number in numbers]
    people += [person for person in [known[UNNAMED]] if person and UNNAMED in numbers]
    story = Story(book.text, tokens, references, turns, people, rivals, narrators)
    story.renumber()
    return story
