"""Hands a description to the named person who turns out to speak its lines: "the doctor", "her father"."""

from collections import Counter, defaultdict

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.candidates import Table
from avatar.extractors.dialogue.clustering import title_class
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.ranker import Posterior
from avatar.extractors.dialogue.references import NOBODY

LEAST_LINES = 3  # for a description to become an alias
LEAST_SHARE = 0.5  # of the chances that go to people with names
LEAST_CHANCE = 0.03  # on average, over the lines
LEAST_TELLING_CHANCE = 0.3  # "the policeman" is less often somebody with a name than "the man" is
LEAST_CALLS = 5

Heirs = dict[tuple[Person, int], Person]


def adopt_descriptions(story: ParsedBook, table: Table, belief: Posterior) -> Heirs:
    """Who each unnamed person is in each chapter, where all their lines point to one named person.

    Only in and beside the chapters that give the name, since there may be another doctor elsewhere.
    """
    chapter, people = story.tokens.chapter, story.people
    calls = Counter(call.name.words[-1] for turn in story.turns for call in turn.calls if call.name.words)
    chances: dict[Person, dict[Person, float]] = defaultdict(lambda: defaultdict(float))
    for described in (person for person in people if not (person.named or person.kept)):
        for at in described.spoke:
            # Nobody is "the young man" in their own telling.
            narrator = story.narrator_at(story.turns[at].first)
            for number, slot in table.slots[at].items():
                person = people[number]
                if person.named and person is not narrator and not lex.clash(person.gender, described.gender):
                    chances[described][person] += float(belief.speaks[at, slot])
    heirs: Heirs = {}
    for described, found in chances.items():
        heir = max(found, key=found.__getitem__)
        is_telling = _noun(described) not in lex.COMMON_NOUNS
        least = (LEAST_TELLING_CHANCE if is_telling else LEAST_CHANCE) * len(described.spoke) + 0.1
        if found[heir] < max(LEAST_SHARE * sum(found.values()), least):
            continue
        if is_telling and _is_in_passing(heir, described):
            heirs |= {(heir, chapter(mention.first)): described for mention in described.mentions}
            continue
        if is_telling and _goes_by_trade(described, heir, calls):
            described.kept = True
            continue
        named_in = {chapter(mention.first) for mention in heir.mentions if mention.kind == "name"}
        apart = {chapter(story.turns[at].first) for at in described.spoke if heir.spoke & {at - 1, at + 1}}
        chapters = {each + step for each in named_in for step in (-1, 0, 1)} - apart
        heirs |= {(described, each): heir for each in chapters}
        if is_telling and found[heir] >= max(LEAST_LINES, len(described.spoke) / 2):
            moved = {m for m in described.mentions if m.name.title == "the" and chapter(m.first) in chapters}
            heir.mentions += [mention for mention in described.mentions if mention in moved]
            described.mentions = [mention for mention in described.mentions if mention not in moved]
    return heirs | _introduced(story, table, belief)


def _introduced(story: ParsedBook, table: Table, belief: Posterior) -> Heirs:
    """A stranger who says "My name is Ada" is she, in that chapter."""
    heirs = {}
    for at, turn in enumerate(story.turns):
        likeliest = table.people[at, belief.speaks[at].argmax()]
        if likeliest != NOBODY and turn.own_names and turn.own_names[0].person != NOBODY:
            described, named = story.people[likeliest], story.people[turn.own_names[0].person]
            is_narrator = named is story.narrator_at(turn.first)
            if not (described.named or described.kept or is_narrator):
                heirs[described, story.tokens.chapter(turn.first)] = named
    return heirs


def _noun(described: Person) -> str:
    return described.mentions[0].name.words[-1]


def _is_in_passing(named: Person, described: Person) -> bool:
    """As King Lear is, beside a story's own king."""
    return not (named.spoke or named.called) and named.narrated * 20 <= len(described.mentions)


def _goes_by_trade(described: Person, named: Person, calls: Counter[str]) -> bool:
    """One who is called "landlord" to his face has no better name, unless that is his title."""
    noun = _noun(described)
    return calls[noun] >= LEAST_CALLS and all(title_class(noun) != title_class(n.title) for n in named.forms)
