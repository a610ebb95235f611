"""A person as a bundle of mentions, and the evidence that two bundles are one person or two."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.lexicon import Gender
from avatar.extractors.dialogue.person_names import Name
from avatar.extractors.dialogue.references import Reference
from avatar.extractors.dialogue.tokens import NARRATION, Tokens
from avatar.extractors.dialogue.turns import SpeechTurn

PAGE = 400  # tokens


@dataclass(eq=False)
class Person:
    mentions: list[Reference] = field(default_factory=list)
    forms: Counter[Name] = field(default_factory=Counter)
    gender: Gender = "unknown"
    named: bool = True
    is_figure: bool = False  # has only descriptions, but lasting ones
    label: str = ""  # a name that overrides the forms: the user's, or "Narrator"
    found_as: str = ""  # the name before the user's rename
    named_from: int | None = None  # the chapter from which that rename shows
    former_names: list[str] = field(default_factory=list)  # of those whom the user merged in
    kept: bool = False  # somebody in their own right, so they stay in the cast even without a line
    givens: set[str] = field(default_factory=set)
    surnames: set[str] = field(default_factory=set)
    elder: int = 0  # mentions after "old"
    scenes: set[int] = field(default_factory=set)  # pages on which the person acts
    narrated: int = 0  # mentions by the narration
    plain: int = 0  # those of them without a title
    articles: int = 0  # mentions after "the"
    pronouns: Counter[Gender] = field(default_factory=Counter)  # those that follow a mention
    sentences: set[int] = field(default_factory=set)
    pages: set[int] = field(default_factory=set)  # stretches of PAGE tokens
    spoken_of: set[int] = field(default_factory=set)  # turns that mention the name
    spoke: set[int] = field(default_factory=set)  # turns with the name in their tag, or as a subject by them
    called: set[int] = field(default_factory=set)  # turns that address the name
    heard: set[int] = field(default_factory=set)  # turns whose tag says that they are said to the name
    same_as: tuple["Person", int] | None = None  # who this proves to be, and in which chapter
    reading_ids: set[str] = field(default_factory=set)  # who they are in a model's reading,
    read_names: dict[str, int] = field(default_factory=dict)  # and its names for them, with first chapters

    def absorb(self, other: "Person") -> None:
        self.mentions += other.mentions
        self.forms += other.forms
        self.reading_ids = self.reading_ids | other.reading_ids
        self.read_names = other.read_names | self.read_names
        self.pronouns += other.pronouns
        self.sentences |= other.sentences
        self.pages |= other.pages
        self.givens |= other.givens
        self.surnames |= other.surnames
        self.articles += other.articles
        self.elder += other.elder
        self.scenes |= other.scenes
        self.plain += other.plain
        self.spoken_of |= other.spoken_of
        self.spoke |= other.spoke
        self.called |= other.called
        self.heard |= other.heard
        self.narrated += other.narrated
        if self.is_figure and other.named and not other.is_figure:
            self.is_figure, self.label = False, other.label
        self.named = self.named or other.named
        if self.gender == "unknown":
            self.gender = other.gender

    @property
    def is_epithet(self) -> bool:
        """Known only as "the Major" or "the Hermit"."""
        return self.articles * 2 > len(self.mentions)

    def has_title_of(self, noun: str) -> bool:
        """Whether "the doctor" or "her ladyship" suits one of the person's titles."""
        titles = lex.TITLES_OF.get(noun, (noun,))
        return self.named and any(name.title in titles for name in self.forms)

    def likely_gender(self) -> Gender:
        if self.gender != "unknown":
            return self.gender
        male, female = self.pronouns["male"], self.pronouns["female"]
        if male >= 2 * female + 1:
            return "male"
        return "female" if female >= 2 * male + 2 or (female and not male) else "unknown"


class MentionReader:
    """Notes what each mention shows of its person."""

    def __init__(self, tokens: Tokens, references: list[Reference], turns: list[SpeechTurn]) -> None:
        self.tokens, self.following = tokens, dict(pairwise(references))
        self.spoke = {t.subject: n for n, turn in enumerate(turns) for t in turn.tags if t.place != "loose"}
        self.called = {call: at for at, turn in enumerate(turns) for call in turn.calls}
        self.heard = {tag.listener: n for n, turn in enumerate(turns) for tag in turn.tags if tag.listener}
        self.starts = [turn.first for turn in turns]
        self.paragraphs = {at: tokens.paragraph[turn.first] for at, turn in enumerate(turns) if not turn.tags}

    def add(self, person: Person, reference: Reference) -> None:
        tokens = self.tokens
        person.mentions.append(reference)
        person.forms[reference.name] += 1
        before = tokens.lower[reference.first - 1]
        person.elder += before == "old"
        person.articles += before == "the" or reference.name.title in lex.DETERMINERS
        person.pronouns.update(self._next_pronoun(reference))
        person.pages.add(reference.first // PAGE)
        at = bisect_right(self.starts, reference.first) - 1
        if tokens.quote[reference.first] == NARRATION:
            person.sentences.add(tokens.sentence[reference.first])
            person.narrated += 1
            person.plain += not reference.name.title
            if reference.role == "subject":
                person.scenes.add(reference.first // PAGE)
                paragraph = tokens.paragraph[reference.first]
                person.spoke.update(n for n in (at, at + 1) if self.paragraphs.get(n) == paragraph)
        elif reference.role not in ("address", "self"):
            if _is_listed(tokens, reference):
                person.sentences.add(tokens.sentence[reference.first])
            if reference.name.title or len(reference.name.words) == 1:  # people give their own full names
                person.spoken_of.add(at)
        roles = (person.spoke, self.spoke), (person.called, self.called), (person.heard, self.heard)
        for turns, found in roles:
            if reference in found:
                turns.add(found[reference])

    def _next_pronoun(self, reference: Reference) -> list[Gender]:
        tokens, following = self.tokens, self.following.get(reference)
        if reference.role != "subject" or following is None:
            return []
        near = tokens.paragraph[following.first] == tokens.paragraph[reference.first]
        narrated = tokens.quote[reference.first] == NARRATION
        counts = following.kind == "pronoun" and following.role != "object"
        return [following.gender] if near and narrated and counts else []


def gather_forms(reader: MentionReader, references: list[Reference], by_chapter: bool) -> list[list[Person]]:
    """A person for each distinct name: one list for the book, or one for each chapter."""
    scopes: dict[int, dict[Name, Person]] = defaultdict(lambda: defaultdict(Person))
    for reference in references:
        if reference.kind == "name":
            person = scopes[reader.tokens.chapter(reference.first) if by_chapter else 0][reference.name]
            person.gender = gender_of(reference.name)
            reader.add(person, reference)
    for scope in scopes.values():
        _correct_genders(scope)
    return [list(scope.values()) for scope in scopes.values()]


def _correct_genders(people: dict[Name, Person]) -> None:
    """The book's own pronouns outweigh the list of given names."""
    for name, person in people.items():
        bare = people.get(Name("", name.words[:1]))
        if bare and name.title not in lex.TITLE_GENDER and bare.pronouns.total() >= 8:
            gender, count = bare.pronouns.most_common(1)[0]
            if count >= 0.8 * bare.pronouns.total() and (person.gender != "unknown" or count >= 15):
                person.gender = gender


def _is_listed(tokens: Tokens, reference: Reference) -> bool:
    return "and" in (tokens.lower[reference.first - 1], tokens.lower[reference.stop])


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


def _shifted(turns: set[int], others: set[int], step: int) -> int:
    if len(turns) > len(others):
        turns, others = others, turns
    return sum((turn + step in others) + (turn - step in others) for turn in turns)


def signs_of_two(one: Person, other: Person) -> float:
    """How much the two share sentences, answer each other, and speak to or of each other."""
    to = len(one.spoke & other.called) + len(one.called & other.spoke)
    of: float = len(one.spoke & other.spoken_of) + len(one.spoken_of & other.spoke)
    of += len(one.called & other.spoken_of) + len(one.spoken_of & other.called)
    of += 0.5 * len(one.spoken_of & other.spoken_of)
    answers = 1.5 * _shifted(one.spoke, other.spoke, 1) + 0.4 * _shifted(one.called, other.called, 1)
    return 0.8 * len(one.sentences & other.sentences) + answers + 2 * to + of


def signs_of_one(one: Person, other: Person) -> float:
    """How much one answers when the other is called, and they hold the same side of a conversation."""
    answers = _shifted(one.called, other.spoke, 1) + _shifted(one.spoke, other.called, 1)
    sides = _shifted(one.spoke, other.spoke, 2) + _shifted(one.called, other.called, 2)
    answers += 3 * (len(one.called & other.heard) + len(one.heard & other.called))
    return answers + 0.3 * min(sides, 2 * answers + 2)


def noise(one: Person, other: Person) -> float:
    """The signs of two that one person's names give by chance."""
    return 0.015 * min(len(one.mentions), len(other.mentions)) + 0.12 * len(one.pages & other.pages)


def are_two(one: Person, other: Person) -> bool:
    if lex.clash(one.gender, other.gender):
        return True
    return signs_of_two(one, other) > 1.5 + 2 * noise(one, other) + signs_of_one(one, other)
