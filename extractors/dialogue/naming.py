"""What to call each person: a name that is unique in the book, and their aliases."""

import re
from collections import Counter, defaultdict

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.clustering import is_wife
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.person_names import Name
from avatar.extractors.dialogue.references import Reference
from avatar.extractors.dialogue.tokens import Tokens
from avatar.schemas.dialogue import Alias

MOST_COMPARED = 100  # aliases of one person


def extent(tokens: Tokens, mention: Reference) -> tuple[int, int]:
    """Offsets in the text. "Ada's maid" is cut to "maid"."""
    first = mention.first + (mention.name.title == "s")
    return tokens.starts[first], tokens.starts[mention.stop - 1] + len(tokens.words[mention.stop - 1])


def spelling(text: str, tokens: Tokens, mention: Reference) -> str:
    start, end = extent(tokens, mention)
    written = " ".join(re.sub(r"[_*]", "", text[start:end]).replace("’", "'").split())
    if mention.kind == "description" or mention.name.title in lex.DETERMINERS:
        return written.lower() if mention.name.title != "s" else f"the {written.lower()}"
    return written.title() if written.isupper() else written


def aliases_of(text: str, tokens: Tokens, person: Person) -> list[Alias]:
    """Each way in which the book names or describes the person."""
    first: dict[str, int] = {}
    for mention in sorted(person.mentions, key=lambda mention: mention.first):
        written = spelling(text, tokens, mention)
        epithet = mention.kind == "name" and (person.is_epithet or not mention.name.words)
        if epithet and _takes_article(tokens, mention):
            first.setdefault(f"the {written}", tokens.chapter(mention.first))
        if mention.kind == "name" or mention.name.title in ("the", "s") or not person.named:
            first.setdefault(written, tokens.chapter(mention.first))
    for name, chapter in person.read_names.items():
        first[name] = min(chapter, first.get(name, chapter))
    return [Alias(text=alias, first_chapter=_first_within(alias, first)) for alias in first]


def _first_within(alias: str, first: dict[str, int]) -> int:
    """ "Wren" is known from the moment that "Silas Wren" is."""
    if len(first) > MOST_COMPARED:
        return first[alias]
    return min(chapter for longer, chapter in first.items() if f" {alias} " in f" {longer} ")


def _takes_article(tokens: Tokens, mention: Reference) -> bool:
    word = mention.name.words[-1] if mention.name.words else ""
    titled = mention.name.title and mention.name.words
    return tokens.lower[mention.first - 1] == "the" and not titled and word not in lex.GIVEN_GENDER


def name_of(text: str, tokens: Tokens, person: Person) -> str:
    """The full name if the book uses it enough, else the commonest form."""
    if person.label:
        return person.label
    names = [m for m in person.mentions if m.kind == "name" and m.name.title not in lex.DETERMINERS]
    if not names:
        subjects = (" ".join(mention.name.words) for mention in person.mentions if mention.role == "subject")
        phrases = Counter(subjects)
        return f"the {max(phrases, key=phrases.__getitem__, default=person.mentions[0].name.words[-1])}"
    best = _best_form(Counter(mention.name for mention in _proper(tokens, names)), person)
    examples = [mention for mention in names if mention.name == best]
    written = Counter(spelling(text, tokens, mention) for mention in examples).most_common(1)[0][0]
    with_article = sum(_takes_article(tokens, mention) for mention in examples) * 2 > len(examples)
    if with_article:
        return f"the {written}"
    if best.title in lex.PLAIN_MALE | lex.UNMARRIED and len(best.words) > 1:
        return written.split(" ", 1)[1]
    given_only = not best.title and len(best.words) == 1 and best.words[0] in person.givens
    surnames = person.surnames - person.givens
    return _with_surname(text, tokens, names, written, surnames) if given_only else written


def familiar_name(text: str, tokens: Tokens, person: Person) -> str:
    """The name that the book first uses alone, or else first uses."""
    names = sorted(person.mentions, key=lambda each: (len(each.name.words) > 1, each.first))
    return spelling(text, tokens, names[0]) if names else "the narrator"


def _proper(tokens: Tokens, names: list[Reference]) -> list[Reference]:
    """A real name comes before an epithet, if the book uses it often enough."""
    proper = [mention for mention in names if not _takes_article(tokens, mention)]
    return proper if len(proper) * 3 >= len(names) else names


def _with_surname(text: str, tokens: Tokens, names: list[Reference], given: str, surnames: set[str]) -> str:
    """ "Ada", who is also "Miss Hale", is "Ada Hale"."""
    titled = [m for m in names if m.name.title in lex.PLAIN_MALE | lex.UNMARRIED and len(m.name.words) == 1]
    titled = [mention for mention in titled if mention.name.words[0] in surnames]
    written = Counter(spelling(text, tokens, mention).split(" ", 1)[1] for mention in titled)
    return next((f"{given} {surname}" for surname, _ in written.most_common() if surname != given), given)


def _best_form(counts: Counter[Name], person: Person) -> Name:
    """A full name that a reader would know; else a usual title and the surname; else the commonest form."""
    common = max([name for name in counts if name.words] or counts, key=counts.__getitem__)
    givens = [n for n in counts if not n.title and len(n.words) == 1 and n.words[0] in person.givens]
    if common.title in lex.UNMARRIED and givens and sum(counts[n] for n in givens) * 2 >= counts[common]:
        common = max(givens, key=counts.__getitem__)  # her sisters are "Miss" too

    def weight(name: Name) -> float:
        styled = name.title == common.title and name.title in lex.NOBLE
        return counts[name] * (20 if styled else 1 if name.title else 4) / (len(name.words) or 1)

    if full := [name for name in counts if _is_known_in_full(name, common, counts)]:
        return max(full, key=weight)
    titled = [
        name
        for name, count in counts.items()
        if name.title and name.words == common.words and person.surnames.intersection(name.words)
        if count * (40 if name.title in lex.RANKS else 8) >= counts.total()
    ]
    return max(titled, key=counts.__getitem__, default=common)


def _is_known_in_full(name: Name, common: Name, counts: Counter[Name]) -> bool:
    if len(name.words) < 2 or len(name.words[0]) == 1 or is_wife(name):
        return False
    usual_shape = len(name.words) == 2 and name.words[0] in lex.GIVEN_GENDER
    if usual_shape and name.words[:1] == common.words:
        return True
    uses = [sum(count for other, count in counts.items() if word in other.words) for word in name.words]
    familiar = min(uses) * 200 >= counts.total() and max(uses) * 3 >= counts[common]
    return familiar and (usual_shape or counts[name] > 1 or counts.total() < 30)


def unique_names(text: str, tokens: Tokens, people: list[Person]) -> list[str]:
    """Of namesakes, all but one, the renamed or else the most mentioned, get their first chapter added."""
    names = [name_of(text, tokens, person) for person in people]
    bearers: dict[str, list[int]] = defaultdict(list)
    claims = [(not each.found_as, not each.label, -len(each.mentions)) for each in people]
    for number in sorted(range(len(people)), key=claims.__getitem__):
        bearers[names[number].casefold()].append(number)
    for numbers in bearers.values():
        used: Counter[int] = Counter()
        for number in numbers[1:]:
            chapters = (tokens.chapter(mention.first) for mention in people[number].mentions)
            chapter = min([*chapters, *people[number].read_names.values()], default=1)
            used[chapter] += 1
            names[number] += f" (chapter {chapter}{f', {used[chapter]}' if used[chapter] > 1 else ''})"
    return names
