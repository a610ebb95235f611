"""People with no name: walk-on speakers, a narrator's "my father", and a being who goes by many words."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.people import MentionReader, Person
from avatar.extractors.dialogue.references import Reference
from avatar.extractors.dialogue.tokens import NARRATION, Tokens

LEAST_MENTIONS = 10  # for someone to be a lasting figure
AWAY = 2  # chapters after which "the man" is another man


def walk_ons(reader: MentionReader, references: list[Reference], collection: bool) -> list[Person]:
    """A person for each description that a tag gives a line to. The ranker may find that they have a name."""
    tokens = reader.tokens
    people: list[Person] = []
    latest: dict[str, list[Person]] = defaultdict(list)  # by noun; the last met is last
    for reference in references:
        noun = reference.name.words[-1] if reference.kind == "description" else ""
        if not noun or noun in lex.VAGUE_NOUNS or tokens.quote[reference.first] != NARRATION:
            continue
        is_common = noun in lex.COMMON_NOUNS
        patience = 0 if collection else AWAY if is_common else len(tokens.paragraphs)
        chapter = tokens.chapter(reference.first)
        bearers = latest[noun] = [p for p in latest[noun] if chapter - _last_chapter(tokens, p) <= patience]
        person = next((each for each in reversed(bearers) if _may_be(each, reference)), None)
        if person is None:
            people.append(person := Person(gender=reference.gender, named=False))
        latest[noun] = [*(each for each in bearers if each is not person), person]
        reader.add(person, reference)
    return [person for person in people if any(mention in reader.spoke for mention in person.mentions)]


def _last_chapter(tokens: Tokens, person: Person) -> int:
    """In which they were more than a passing word."""
    acting = (mention for mention in reversed(person.mentions[-20:]) if mention.role == "subject")
    return tokens.chapter(next(acting, person.mentions[0]).first)


def _may_be(person: Person, reference: Reference) -> bool:
    """The second guard is not the first, nor the young man the old one."""
    ours = {word for name in person.forms for word in name.words} & lex.ORDINALS
    theirs = lex.ORDINALS.intersection(reference.name.words)
    return not ours or not theirs or bool(ours & theirs) or ours | theirs == {"old", "elderly"}


def relatives(
    reader: MentionReader, references: list[Reference], narrators: list[Person | None]
) -> Iterator[tuple[Person, str]]:
    """Each narrator's "my father" or the like who has a part, and the word for them."""
    tokens = reader.tokens
    found: dict[tuple[Person, str], list[Reference]] = defaultdict(list)
    introduced = set()  # "my sister Ada" goes by that name too
    for reference in references:
        narrator = narrators[tokens.paragraph[reference.first]]
        if narrator is None or tokens.quote[reference.first] != NARRATION:
            continue
        if reference.kind == "name":
            before = [word for word in tokens.lower[reference.first - 3 : reference.first] if word != ","]
            is_listed = tokens.lower[reference.stop : reference.stop + 2] == [",", "and"]
            is_listed |= tokens.lower[reference.stop] == "and" or lex.is_verb(tokens.lower[reference.stop])
            fits = before and not lex.clash(reference.gender, lex.NOUN_GENDER.get(before[-1], "unknown"))
            if before[-2:-1] == ["my"] and fits and not is_listed:
                introduced.add((narrator, before[-1]))
        elif reference.name.title == "my" and reference.name.words[-1] in lex.HOUSEHOLD:
            found[narrator, reference.name.words[-1]].append(reference)
    for (narrator, noun), mentions in found.items():
        speaks = sum(mention in reader.spoke for mention in mentions)
        is_only_one = noun not in ("brother", "sister") or speaks >= LEAST_MENTIONS
        if speaks and is_only_one and (narrator, noun) not in introduced:
            yield _figure(reader, mentions), noun


def beings(reader: MentionReader, references: list[Reference]) -> Iterator[Person]:
    """One who speaks as "the ghost" is also "the spectre" and "the phantom"."""
    for plainest, nouns in lex.SYNONYMS.items():
        described = (each for each in references if each.kind == "description")
        mentions = [m for m in described if m.name.title in ("the", "this") and m.name.words[-1] in nouns]
        words = Counter(mention.name.words[-1] for mention in mentions)
        if len(mentions) >= LEAST_MENTIONS and sum(mention in reader.spoke for mention in mentions) > 1:
            being = _figure(reader, mentions)
            being.label = f"the {plainest if plainest in words else words.most_common(1)[0][0]}"
            yield being


def _figure(reader: MentionReader, mentions: list[Reference]) -> Person:
    """Their descriptions count as names from here on."""
    figure = Person(gender=mentions[0].gender, is_figure=True)
    for mention in mentions:
        mention.kind = "name"
        reader.add(figure, mention)
    return figure
