"""Mends the cast from a model's reading, before the user's corrections and before any line is given out."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator

from avatar.extractors.dialogue.lexicon import Gender
from avatar.extractors.dialogue.naming import spelling
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.references import Reference
from avatar.schemas.reading import ChapterReading, Reading
from avatar.schemas.record import Span
from avatar.text.names import EVERYDAY
from avatar.text.prose import fold

USUAL = 10  # times as many uses
GENDERS: dict[str, Gender] = {"woman": "female", "man": "male"}


def apply_reading(story: ParsedBook, reading: Reading, *, review: bool) -> None:
    """Without `review`, the cast stays as it is, and the reading's people are only looked up in it."""
    meant = _meanings(story, reading)
    # Only a reading that gives scenes has been asked for the whole cast.
    trusted = {each.chapter for each in reading.in_order if review and each.scenes}
    people = _people(reading, trusted, Counter(fold(story.text).split()))
    votes: dict[Person, Counter[str]] = defaultdict(Counter)
    for person in story.people:
        votes[person].update(meant[each][0] for each in person.mentions if len(meant.get(each, ())) == 1)
    for paragraph, key in read_narrators(story, reading):
        if key and (found := story.narrators[paragraph]) and not found.mentions:
            votes[found][key] += 1
    _look_up(story, reading, votes, people)
    if people:
        heirs = {
            person: people[key]
            for person, own in votes.items()
            for key, _ in own.most_common(1)
            if key in people
        }
        _recast(story, people, heirs, meant, {each: _present(reading.chapters[each]) for each in trusted})
        for paragraph, key in read_narrators(story, reading):
            story.narrators[paragraph] = people.get(key)
        unmask(story, reading, people)
        story.renumber()
    starts = [quote.start for quote in story.tokens.quotes]
    for speech in (speech for each in reading.in_order if review for speech in each.speakers):
        quotes = range(bisect_left(starts, speech.quote.start - 1), bisect_left(starts, speech.quote.end))
        story.read_speakers |= dict.fromkeys(quotes, speech.id)


def _key(name: str) -> str:
    return fold(name).removeprefix("the ")


def _words(name: str) -> set[str]:
    return {*fold(name).split()} - EVERYDAY


def _meanings(story: ParsedBook, reading: Reading) -> dict[Reference, list[str]]:
    """The ids that each mention may stand for: those given its words in that chapter, else most lately."""
    by_chapter = defaultdict(list)
    for mention in (mention for person in story.people for mention in person.mentions):
        by_chapter[story.tokens.chapter(mention.first)].append(mention)
    meant, lasting = {}, dict[str, list[str]]()
    for read in reading.in_order:
        here: dict[str, list[str]] = defaultdict(list)
        for entity in (each for each in read.cast if each.is_person):
            for name in {*map(_key, entity.names)}:
                here[name] += [entity.id] * (entity.id not in here[name])
            if entity.name[:1].islower():  # "the landlady" is her name
                lasting[_key(entity.name)] = [entity.id]
        for mention in by_chapter[read.chapter]:
            name = _key(spelling(story.text, story.tokens, mention))
            if mention.kind == "name" and name in here:
                lasting[name] = here[name]
            if keys := here.get(name) or lasting.get(name):
                meant[mention] = keys
        proper = {_key(name) for each in read.cast for name in each.names if name[:1].isupper()}
        lasting |= {name: keys for name, keys in here.items() if name in proper}
    return meant


def _people(reading: Reading, trusted: set[int], uses: Counter[str]) -> dict[str, Person]:
    def most_uses(name: str) -> int:
        proper = " ".join(word for word in name.split() if word[0].isupper())
        return max((uses[word] for word in _words(proper)), default=0)

    people: dict[str, Person] = defaultdict(lambda: Person(kept=True))
    for read in (each for each in reading.in_order if each.chapter in trusted):
        for entity in (each for each in read.cast if each.is_person and each.name.strip()):
            person = people[entity.id]
            name = entity.name.strip()
            # A name may grow. One that is quite new is only an alias, since others may not know it,
            # unless the book all but drops the first.
            was_described = not person.label or person.label.split()[-1].islower()
            is_usual = most_uses(name) > USUAL * most_uses(person.label)
            if was_described or is_usual or _words(name) & _words(person.label):
                person.label, person.named = name, not name.islower()
            person.gender = GENDERS.get(entity.kind, person.gender)
            person.reading_ids.add(entity.id)
            proper = (each for each in entity.names if each.istitle() and _words(each))
            for alias in (name, *proper):
                person.read_names.setdefault(alias, read.chapter)
    return dict(people)


def _look_up(
    story: ParsedBook, reading: Reading, votes: dict[Person, Counter[str]], mended: dict[str, Person]
) -> None:
    """Each of the reading's other people is whoever has their label, or most of their mentions."""
    names = {
        e.id: e.name for read in reading.in_order for e in read.cast if e.is_person and e.id not in mended
    }
    for key, name in names.items():
        best = max(story.people, key=lambda person: (person.label == name, votes[person][key]), default=None)
        if best and (best.label == name or votes[best][key]):
            best.reading_ids.add(key)


def read_narrators(story: ParsedBook, reading: Reading) -> Iterator[tuple[int, str]]:
    """For each paragraph of the chapters that have scenes."""
    for number, paragraph in enumerate(story.tokens.paragraphs):
        if (read := reading.chapters.get(paragraph.chapter)) and read.scenes:
            begun = [scene for scene in read.scenes if scene.quote.start < paragraph.end] or read.scenes[:1]
            yield number, max(begun, key=lambda scene: scene.quote.start).narrator


def _present(read: ChapterReading[Span]) -> set[str]:
    return {key for scene in read.scenes for key in (*scene.present, *scene.overhear, scene.narrator)}


def _may_mean(heir: Person | None, mention: Reference, chapter: int, present: set[str]) -> bool:
    """Of a mention that the reading gives to nobody. "The man" is someone else in each chapter."""
    if mention.kind != "name":
        return heir is None or bool(heir.reading_ids & present)
    given = [name for name, first in heir.read_names.items() if first <= chapter] if heir else []
    return any({*fold(name).split()}.intersection(mention.name.words) for name in given)


def _recast(
    story: ParsedBook,
    people: dict[str, Person],
    heirs: dict[Person, Person],
    meant: dict[Reference, list[str]],
    present: dict[int, set[str]],
) -> None:
    """Every mention goes to whoever it means. A name that the reading gives to nobody is nobody's."""
    found, mentions = list(story.people), defaultdict(list)
    story.people += people.values()
    for person in found:
        heir = heirs.get(person)
        for mention in person.mentions:
            chapter = story.tokens.chapter(mention.first)
            if options := [people[key] for key in meant.get(mention, ()) if key in people]:
                mentions[heir if heir and heir in options else options[0]].append(mention)
                story.namesakes[mention] = options
            elif chapter not in present or _may_mean(heir, mention, chapter, present[chapter]):
                mentions[heir or person].append(mention)
    for person, heir in heirs.items():
        story.merge(heir, person)
    for person in story.people:
        person.mentions = sorted(mentions[person], key=lambda mention: mention.first)
        person.forms = Counter(mention.name for mention in person.mentions)
    story.people = [each for each in story.people if each.mentions or each.label]


def unmask(story: ParsedBook, reading: Reading, people: dict[str, Person]) -> None:
    """Two are one from the chapter that shows it. Before that, the link would be a spoiler."""
    for read in reading.in_order:
        for unmasking in read.unmaskings:
            mask, owner = (
                story.person_read_as(key, read.chapter) for key in (unmasking.id, unmasking.is_really)
            )
            if not (mask and owner and mask is not owner and unmasking.id in people):
                continue
            masked, known = (min(each.read_names.values(), default=0) for each in (mask, owner))
            if mask.named and masked < known == read.chapter:  # they keep the name that readers know
                mask, owner = owner, mask
            story.reveal(owner, mask, read.chapter)
