"""What to call each person: a name that is unique in the book, and their aliases."""

import re
from collections import Counter, defaultdict

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.references import Reference
from avatar.extractors.dialogue.tokens import Tokens
from avatar.schemas.dialogue import Alias


def extent(tokens: Tokens, mention: Reference) -> tuple[int, int]:
    """Offsets in the text. "Ada's maid" is cut to "maid"."""
    first = mention.first + (mention.name.title == "s")
    return tokens.starts[first], tokens.starts[mention.stop - 1] + len(tokens.words[mention.stop - 1])


def spelling(text: str, tokens: Tokens, mention: Reference) -> str:
    start, end = extent(tokens, mention)
    written = " ".join(re.sub(r"[_*]", "", text[start:end]).replace("’", "'").split())
    if mention.kind == "description":
        return written.lower() if mention.name.title != "s" else f"the {written.lower()}"
    return written.title() if written.isupper() else written


def aliases_of(text: str, tokens: Tokens, person: Person) -> list[Alias]:
    """Each way the book names the person, and the given name or surname alone."""
    first: dict[str, int] = {}
    for mention in sorted(person.mentions, key=lambda mention: mention.first):
        written = spelling(text, tokens, mention)
        if mention.kind == "name" and _takes_article(tokens, mention):
            first.setdefault(f"the {written}", tokens.chapter(mention.first))
        if mention.kind == "name" or mention.name.title in ("the", "s") or not person.named:
            first.setdefault(written, tokens.chapter(mention.first))
    firsts = [(text, _first_within(text, first)) for text in first]
    return [Alias(text=text, first_chapter=chapter) for text, chapter in firsts]


def _first_within(alias: str, first: dict[str, int]) -> int:
    """ "Wren" is known from the moment that "Silas Wren" is."""
    if len(first) > 100:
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
    names = [mention for mention in person.mentions if mention.kind == "name"]
    if not names:
        phrases = Counter(
            " ".join(mention.name.words) for mention in person.mentions if mention.role == "subject"
        )
        return f"the {max(phrases, key=phrases.__getitem__, default=person.mentions[0].name.words[-1])}"
    counts = Counter(mention.name for mention in names)
    words = Counter(word for mention in names for word in mention.name.words)
    common = counts.most_common(1)[0][0]

    def merit(name: "tuple[str, tuple[str, ...]]") -> tuple[bool, bool, bool, float]:
        title, parts = name
        holds_common = set(common.words) <= set(parts)
        full = (
            len(parts) > 1 and len(parts[0]) > 1 and (not title or title == common.title or not common.title)
        )
        titled = len(parts) == 1 and bool(title) and parts[0] not in lex.GIVEN_GENDER
        used = counts[name] * 40 >= len(names) or not title  # type: ignore[index]
        weight = counts[name] * (1 if title and full else 4) + sum(words[part] for part in parts) / 1000  # type: ignore[index]
        return (holds_common, full and (used or len(names) < 80 or not common.title), titled and used, weight)

    best = max(counts, key=merit)
    examples = [mention for mention in names if mention.name == best]
    written = Counter(spelling(text, tokens, mention) for mention in examples).most_common(1)[0][0]
    with_article = sum(_takes_article(tokens, mention) for mention in examples) * 2 > len(examples)
    return f"the {written}" if with_article else written


def unique_names(text: str, tokens: Tokens, people: list[Person]) -> list[str]:
    """Of namesakes, all but the most mentioned get their first chapter added."""
    names = [name_of(text, tokens, person) for person in people]
    bearers: dict[str, list[int]] = defaultdict(list)
    for number in sorted(range(len(people)), key=lambda n: (not people[n].label, -len(people[n].mentions))):
        bearers[names[number].casefold()].append(number)
    for numbers in bearers.values():
        used: Counter[int] = Counter()
        for number in numbers[1:]:
            chapter = min((tokens.chapter(mention.first) for mention in people[number].mentions), default=1)
            used[chapter] += 1
            names[number] += f" (chapter {chapter}{f', {used[chapter]}' if used[chapter] > 1 else ''})"
    return names
