"""Builds the cast, and points every name and description at its person."""

from collections import Counter, defaultdict

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.clustering import Clusters
from avatar.extractors.dialogue.linking import find_links
from avatar.extractors.dialogue.people import MentionReader, Person, gather_forms
from avatar.extractors.dialogue.person_names import Name
from avatar.extractors.dialogue.references import NOBODY, Reference
from avatar.extractors.dialogue.shared_names import Namesakes
from avatar.extractors.dialogue.tokens import Tokens


def find_named(reader: MentionReader, references: list[Reference], collection: bool) -> list[Person]:
    people: list[Person] = []
    for forms in gather_forms(reader, references, by_chapter=collection):
        people += _link_within_story(Clusters(forms).people) if collection else Clusters(forms).people
    return _join_stories(reader.tokens, people) if collection else people


def number_people(people: list[Person], namesakes: Namesakes, references: list[Reference]) -> None:
    """Write each person's index and gender into their mentions."""
    numbers = {person: number for number, person in enumerate(people)}
    for reference in references:
        reference.person, reference.options = NOBODY, ()
    for person, number in numbers.items():
        gender = person.likely_gender()
        for mention in person.mentions:
            others = [numbers[namesake] for namesake in namesakes.get(mention, []) if namesake in numbers]
            mention.person, mention.options = number, tuple(dict.fromkeys([number, *others]))
            if mention.kind == "name":
                mention.gender = gender


def is_collection(tokens: Tokens, references: list[Reference]) -> bool:
    """In a book of stories, most of the people who matter stay within one chapter."""
    chapters: dict[Name, Counter[int]] = defaultdict(Counter)
    for reference in references:
        if reference.kind == "name" and tokens.lower[reference.first - 1] != "the":
            chapters[reference.name][tokens.chapter(reference.first)] += 1
    frequent = [counts for counts in chapters.values() if counts.total() >= 6]
    local = sum(max(counts.values()) >= 0.9 * counts.total() for counts in frequent)
    homes = {counts.most_common(1)[0][0] for counts in frequent}
    return len(homes) >= 2 and local >= 0.7 * len(frequent)


def _link_within_story(people: list[Person]) -> list[Person]:
    gone = set()
    for kept, absorbed in find_links(people):
        kept.absorb(absorbed)
        gone.add(absorbed)
    return [person for person in people if person not in gone]


def _join_stories(tokens: Tokens, people: list[Person]) -> list[Person]:
    """Join those who return from story to story, and keep namesakes apart."""
    stories = Counter(name for person in people for name in person.forms)
    often = max(3, len({paragraph.chapter for paragraph in tokens.paragraphs}) / 2)
    joined: list[Person] = []
    bearers: dict[Name, list[Person]] = defaultdict(list)
    for person in sorted(people, key=lambda person: -len(person.mentions)):
        matches = (
            earlier
            for name in person.forms
            for earlier in bearers[name][:3]
            if _returns(person, earlier, name, stories[name] >= often)
        )
        match = next(matches, None)
        if match:
            match.absorb(person)
        else:
            joined.append(person)
        for name in person.forms:
            bearers[name].append(match or person)
    return joined


def _returns(person: Person, earlier: Person, name: Name, often: bool) -> bool:
    if lex.clash(person.gender, earlier.gender):
        return False
    if len(name.words) > 1:
        return True
    ours, theirs = ({n.words[0] for n in one.forms if len(n.words) > 1} for one in (person, earlier))
    if often:
        return not ours or not theirs or bool(ours & theirs)
    return not ours and not theirs and bool(name.words) and name.words[0] not in lex.GIVEN_GENDER
