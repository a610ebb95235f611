"""A person as a bundle of mentions, and the evidence that two bundles are one person or two."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.lexicon import Gender
from avatar.extractors.dialogue.names import Name
from avatar.extractors.dialogue.references import Reference
from avatar.extractors.dialogue.tokens import NARRATION, Tokens
from avatar.extractors.dialogue.turns import Turn


@dataclass(eq=False)
class Person:
    mentions: list[Reference] = field(default_factory=list)
    forms: Counter[Name] = field(default_factory=Counter)
    gender: Gender = "unknown"
    named: bool = True
    label: str = ""  # a name that overrides the forms: the user's, or "Narrator"
    found_as: str = ""  # the name before the user's rename
    former_names: list[str] = field(default_factory=list)  # of those whom the user merged in
    kept: bool = False  # the user named them, so they stay in the cast even without a line
    pronouns: Counter[Gender] = field(default_factory=Counter)  # those that follow a mention
    sentences: set[int] = field(default_factory=set)
    spoke: set[int] = field(default_factory=set)  # turns tagged with the name
    called: set[int] = field(default_factory=set)  # turns that address the name

    def absorb(self, other: "Person") -> None:
        self.mentions += other.mentions
        self.forms += other.forms
        self.pronouns += other.pronouns
        self.sentences |= other.sentences
        self.spoke |= other.spoke
        self.called |= other.called
        self.named = self.named or other.named
        if self.gender == "unknown":
            self.gender = other.gender

    def likely_gender(self) -> Gender:
        if self.gender != "unknown":
            return self.gender
        male, female = self.pronouns["male"], self.pronouns["female"]
        if male >= 2 * female + 1:
            return "male"
        return "female" if female >= 2 * male + 2 or (female and not male) else "unknown"


def gather_forms(
    tokens: Tokens, references: list[Reference], turns: list[Turn], by_chapter: bool
) -> list[list[Person]]:
    """A person for each distinct name: one list for the book, or one for each chapter."""
    spoke = {tag.subject: at for at, turn in enumerate(turns) for tag in turn.tags if tag.place != "loose"}
    called = {call: at for at, turn in enumerate(turns) for call in turn.calls}
    scopes: dict[int, dict[Name, Person]] = defaultdict(lambda: defaultdict(Person))
    for index, reference in enumerate(references):
        if reference.kind != "name":
            continue
        person = scopes[tokens.chapter(reference.first) if by_chapter else 0][reference.name]
        person.mentions.append(reference)
        person.forms[reference.name] += 1
        person.gender = gender_of(reference.name)
        person.sentences.add(tokens.sentence[reference.first])
        person.pronouns.update(_next_pronoun(tokens, references, index))
        if reference in spoke:
            person.spoke.add(spoke[reference])
        if reference in called:
            person.called.add(called[reference])
    return [list(scope.values()) for scope in scopes.values()]


def gender_of(name: Name) -> Gender:
    """What the name alone tells."""
    if name.title in lex.TITLE_GENDER:
        return lex.TITLE_GENDER[name.title]
    if name.title in lex.RANKS and len(name.words) < 2:
        return "male"
    if not name.words:
        return "unknown"
    fallback: Gender = "male" if name.title in lex.RANKS else lex.NOUN_GENDER.get(name.words[-1], "unknown")
    return lex.GIVEN_GENDER.get(name.words[0], fallback)


def _next_pronoun(tokens: Tokens, references: list[Reference], index: int) -> list[Gender]:
    reference = references[index]
    if reference.role != "subject" or index + 1 == len(references):
        return []
    following = references[index + 1]
    near = tokens.paragraph[following.first] == tokens.paragraph[reference.first]
    narrated = tokens.quote[reference.first] == NARRATION
    counts = following.kind == "pronoun" and following.role != "object"
    return [following.gender] if near and narrated and counts else []


def _shifted(turns: set[int], others: set[int], step: int) -> int:
    if len(turns) > len(others):
        turns, others = others, turns
    return sum((turn + step in others) + (turn - step in others) for turn in turns)


def signs_of_two(one: Person, other: Person) -> int:
    """Times the two share a sentence, answer each other or address each other."""
    addresses = len(one.spoke & other.called) + len(one.called & other.spoke)
    return len(one.sentences & other.sentences) + _shifted(one.spoke, other.spoke, 1) + 2 * addresses


def signs_of_one(one: Person, other: Person) -> int:
    """Times that one is addressed and the other answers, or they hold the same side of a conversation."""
    answers = _shifted(one.called, other.spoke, 1) + _shifted(one.spoke, other.called, 1)
    return answers + _shifted(one.spoke, other.spoke, 2)


def are_two(one: Person, other: Person) -> bool:
    if lex.clash(one.gender, other.gender):
        return True
    fewer = min(len(one.mentions), len(other.mentions))
    apart = signs_of_two(one, other)
    return apart >= 2 and apart > 0.06 * fewer + 0.5 * signs_of_one(one, other)
