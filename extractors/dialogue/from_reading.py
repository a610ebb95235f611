"""The cast and speakers of a book that is not in English. All that is known of them is in its reading."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from avatar.extractors.dialogue.attribution import Attribution
from avatar.extractors.dialogue.mending import GENDERS, read_narrators, unmask
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.person_names import Name
from avatar.extractors.dialogue.printed_speech import find_speech
from avatar.extractors.dialogue.quotes import split_paragraphs
from avatar.extractors.dialogue.references import Reference
from avatar.extractors.dialogue.tokens import EDGE, NARRATION, Tokens
from avatar.extractors.dialogue.turns import SpeechTurn
from avatar.schemas.book import Book
from avatar.schemas.dialogue import Alias, Character
from avatar.schemas.reading import Reading
from avatar.text.conventions import conventions_of
from avatar.text.name_forms import NameUse, find_names, is_form_of

NEAR = 3  # paragraphs, within which another's speech is taken for part of the same talk


def story_from_reading(book: Book, reading: Reading) -> ParsedBook:
    """Its only tokens are the names, and an edge for each paragraph, which is all that corrections need."""
    paragraphs = split_paragraphs(book)
    speeches, dropped = find_speech(book.text, paragraphs, conventions_of(book.language))
    tokens = Tokens(paragraphs, [quote for speech in speeches for quote in speech], dropped, frozenset())
    for number, paragraph in enumerate(paragraphs):  # so a paragraph's number is also that of a token in it
        _add_token(tokens, EDGE, paragraph.start, number)
    people = _people(reading, book.language)
    story = ParsedBook(book.text, tokens, [], [], list(people.values()), {}, [None] * len(paragraphs))
    for use, key in _name_uses(book, reading):
        number = bisect_right(paragraphs, use.start, key=lambda each: each.start) - 1
        token = _add_token(tokens, book.text[use.start : use.end], use.start, number)
        story.references.append(mention := Reference(token, token + 1, "name", Name("", (use.name,))))
        people[key].mentions.append(mention)
    for number, key in read_narrators(story, reading):
        story.narrators[number] = people.get(key)
    unmask(story, reading, people)
    ends = [quote.end for quote in tokens.quotes]
    for speech in (speech for each in reading.in_order for speech in each.speakers):
        stop = bisect_left(tokens.quotes, speech.quote.end, key=lambda quote: quote.start)
        story.read_speakers |= dict.fromkeys(range(bisect_right(ends, speech.quote.start), stop), speech.id)
    story.turns = _turns(story, [len(speech) for speech in speeches])
    story.renumber()
    return story


def listeners(story: ParsedBook, reading: Reading) -> list[Attribution]:
    """A turn is said to whoever spoke just before it in its scene, else to whoever answers."""
    scenes = sorted(scene.quote.start for each in reading.in_order for scene in each.scenes)
    quotes, tokens, read_as = story.tokens.quotes, story.tokens, cache(story.person_read_as)
    places = [(tokens.chapter(t.first), bisect_right(scenes, quotes[t.quotes[0]].end)) for t in story.turns]
    speakers = [
        story.speakers.get(first) or read_as(story.read_speakers.get(first, ""), chapter)
        for turn, (chapter, _) in zip(story.turns, places, strict=True)
        for first in turn.quotes[:1]
    ]
    found = []
    for at, turn in enumerate(story.turns):
        others = (
            other
            for near in (at - 1, at + 1, at - 2, at + 2)
            if 0 <= near < len(speakers) and places[near] == places[at] and speakers[at]
            if abs(story.turns[near].first - turn.first) <= NEAR * abs(near - at)
            if (other := speakers[near]) and other is not speakers[at]
        )
        found.append(Attribution(None, list(others)[:1], 0.0, "unknown"))
    return found


def with_plain_aliases(character: Character, reading: Reading, language: str) -> Character:
    """One alias stands for all its forms. Someone who is only described has none."""
    keys = {*character.reading_ids}
    if keys and not any(each.names and each.id in keys for read in reading.in_order for each in read.cast):
        return character.model_copy(update={"aliases": []})
    given = [character.name, *character.name.split()]
    first: dict[str, int] = {}
    for alias in character.aliases:
        forms = (each for each in (*first, *given) if is_form_of(alias.text, each, language))
        plain = next(forms, alias.text)
        first[plain] = min(alias.first_chapter, first.get(plain, alias.first_chapter))
    aliases = [Alias(text=text, first_chapter=chapter) for text, chapter in first.items()]
    return character.model_copy(update={"aliases": aliases})


def _add_token(tokens: Tokens, word: str, start: int, paragraph: int) -> int:
    quote = bisect_right(tokens.quotes, start, key=lambda each: each.start) - 1
    tokens.words.append(word)
    tokens.lower.append(word.lower())
    tokens.starts.append(start)
    tokens.paragraph.append(paragraph)
    tokens.quote.append(quote if quote >= 0 and start < tokens.quotes[quote].end else NARRATION)
    return len(tokens.words) - 1


def _people(reading: Reading, language: str) -> dict[str, Person]:
    people: dict[str, Person] = defaultdict(lambda: Person(kept=True, named=False))
    for read in reading.in_order:
        for entity in (each for each in read.cast if each.is_person and each.name.strip()):
            person, name = people[entity.id], entity.name.strip()
            person.named = person.named or bool(entity.names)
            # A description has no chapter of its own, so a later one would tell too much.
            person.label = name if person.named else person.label or name
            person.gender = GENDERS.get(entity.kind, person.gender)
            person.reading_ids.add(entity.id)
            for alias in (name, *filter(None, map(str.strip, entity.names))):
                if not any(is_form_of(alias, each, language) for each in person.read_names):
                    person.read_names[alias] = read.chapter
    return dict(people)


def _name_uses(book: Book, reading: Reading) -> Iterator[tuple[NameUse, str]]:
    """A name means whoever was last given it. Of namesakes, it means the one who is in more scenes."""
    bearers: dict[str, list[str]] = {}
    for chapter in book.chapters:
        here: dict[str, list[str]] = defaultdict(list)
        read = reading.chapters.get(chapter.chapter)
        for entity in (each for each in read.cast if each.name.strip()) if read else ():
            for name in filter(None, map(str.strip, entity.names)):
                here[name].append(entity.id if entity.is_person else "")  # a place may hold a person's name
        bearers |= here
        seen = Counter(key for scene in (read.scenes if read else ()) for key in scene.present)
        body = book.text[chapter.start : chapter.end]
        for use in find_names(body, bearers, book.language, offset=chapter.start):
            if key := max(bearers[use.name], key=lambda key: (seen[key], bool(key))):
                yield use, key


def _turns(story: ParsedBook, sizes: list[int]) -> list[SpeechTurn]:
    """Speeches by one speaker are one turn if they share a paragraph, or the first is left open."""
    quotes, said_by = story.tokens.quotes, story.read_speakers
    turns: list[SpeechTurn] = []
    first = 0
    for size in sizes:
        is_same = first in said_by and said_by[first] == said_by.get(first - 1)
        paragraph = quotes[first].paragraph
        if not (is_same and (quotes[first - 1].runs_on or quotes[first - 1].paragraph == paragraph)):
            turns.append(SpeechTurn([], paragraph, paragraph + 1))
        turns[-1].quotes += range(first, first + size)
        first += size
    return turns
