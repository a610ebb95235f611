"""Names that several people bear, such as "Miss Hale" or "John"."""

from collections import Counter, defaultdict

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.clustering import MOST_RIVALS, title_class
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.person_names import Name
from avatar.extractors.dialogue.references import Reference
from avatar.extractors.dialogue.tokens import Tokens

Namesakes = dict[Reference, list[Person]]


def settle_shared_names(tokens: Tokens, people: list[Person], narrators: set[Person]) -> Namesakes:
    """Move a shared name to the bearer whom its chapter is about, and list who else it could mean."""
    bearers: dict[str, list[Person]] = defaultdict(list)
    for person in sorted(people, key=lambda person: -len(person.mentions)):
        for word in sorted(person.givens | person.surnames):
            bearers[word].append(person)
    others = {
        (person, name): [p for p in bearers[name.words[0]][:MOST_RIVALS] if _could_bear(p, name, person)]
        for person in people
        for name in person.forms
        if person.named and len(name.words) == 1
    }
    seen = {
        person: Counter(tokens.chapter(m.first) for m in person.mentions if not others.get((person, m.name)))
        for person in people
    }
    namesakes: Namesakes = {}
    homes = {mention: person for person in people for mention in person.mentions}
    for mention, home in homes.items():
        chapter = tokens.chapter(mention.first)
        present = [other for other in others.get((home, mention.name), []) if seen[other][chapter]]
        namesakes[mention] = [home, *present]
        if present and home not in narrators and _has_moved(mention, chapter, seen[home], seen[present[0]]):
            homes[mention] = present[0]
    for person in people:
        person.mentions = []
    for mention, home in homes.items():
        home.mentions.append(mention)
    return namesakes


def _has_moved(mention: Reference, chapter: int, home: Counter[int], namesake: Counter[int]) -> bool:
    """`home` and `rival` count each bearer's unshared names by chapter."""
    if not home or home[chapter]:
        return False
    if len(home) == len(namesake) == 1:
        return bool(mention.name.title)  # each has a story of their own
    away = not home[chapter - 1] and not home[chapter + 1] and not mention.name.title
    return away and namesake[chapter] >= 2 and namesake.total() * 2 > home.total()


def _could_bear(person: Person, name: Name, home: Person) -> bool:
    word = name.words[0]
    if person is home or lex.clash(person.likely_gender(), home.likely_gender()):
        return False
    titles = {title_class(other.title) for other in person.forms} - {""}
    title = title_class(name.title)
    if word in home.givens:
        return word in person.givens and bool(titles & lex.NOBLE) == (title in lex.NOBLE)
    if word not in person.surnames:
        return False
    return (
        not title
        or title in titles
        or (title in ("mr", "miss") and not titles & {"mrs", "lady", "sir", "lord"})
    )
