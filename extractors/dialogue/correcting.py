"""Applies a user's corrections to the cast, before any line is given out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from avatar.extractors.dialogue.name_lookup import Lookup, NotAPersonError, key_of
from avatar.extractors.dialogue.naming import spelling
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.people import Person, gender_of
from avatar.extractors.dialogue.references import Reference
from avatar.schemas.corrections import Corrections, Line, Merge, Narrator, Rename, Split
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.text.prose import fold, holds_words


def apply_corrections(story: ParsedBook, corrections: Corrections, previous: Sequence[Character]) -> None:
    lookup = Lookup(story, corrections.rename, previous)
    for split in corrections.split:
        with _skipped_if_nobody(story):
            _split(story, lookup, split)
    for merge in corrections.merge:
        _merge(story, lookup, merge)
    for name in corrections.name:
        moved = _mentions(story, lookup, [name.alias], name.chapters, "name")
        _move(story, moved, lookup.find(name.means, "name"))
    for narrator in corrections.narrator:
        _set_narrator(story, lookup, narrator)
    _rename(story, lookup, corrections.rename)
    for line in corrections.line:
        quotes = _corrected_quotes(story, line)
        story.speakers |= dict.fromkeys(quotes, lookup.find(line.speaker, "line", new=line.new))
    for person in story.people:
        person.kept = person.kept or bool(person.label and person.mentions)
    story.renumber()


@contextmanager
def _skipped_if_nobody(story: ParsedBook) -> Iterator[None]:
    """A correction to a character who has since proved to be none must not stop the book."""
    try:
        yield
    except NotAPersonError as error:
        story.warnings.append(f"{error.message} That name was passed over.")


def _check_chapters(story: ParsedBook, chapters: list[int], action: str) -> None:
    last = max((paragraph.chapter for paragraph in story.tokens.paragraphs), default=0)
    if max(chapters, default=0) > last:
        raise AvatarError(
            f"In the corrections, {action} names chapter {max(chapters)}. Use chapters from 1 to {last}."
        )


def _mentions(
    story: ParsedBook, lookup: Lookup, aliases: list[str], chapters: list[int], action: str
) -> set[Reference]:
    _check_chapters(story, chapters, action)
    written = {
        mention: spelling(story.text, story.tokens, mention)
        for person in story.people
        for mention in person.mentions
        if not chapters or story.tokens.chapter(mention.first) in chapters
    }
    found = set()
    for alias in aliases:
        keys = {key_of(alias), key_of(alias).removeprefix("the-")}
        matching = {mention for mention, text in written.items() if key_of(text) in keys}
        if not matching:
            where = action + " (in the chapters given)" * bool(chapters)
            raise lookup.unknown(alias, where, [*written.values()])
        found |= matching
    return found


def _move(story: ParsedBook, moved: set[Reference], to: Person) -> None:
    for mention in moved:
        story.namesakes.pop(mention, None)
    for person in [each for each in story.people if each is not to]:
        left = [mention for mention in person.mentions if mention not in moved]
        emptied = person.mentions and not left
        story.disputed |= {(person, story.tokens.chapter(each.first)) for each in {*person.mentions} & moved}
        gone = {spelling(story.text, story.tokens, each) for each in {*person.mentions} & moved}
        gone -= {spelling(story.text, story.tokens, each) for each in left}
        person.read_names = {name: first for name, first in person.read_names.items() if name not in gone}
        person.mentions, person.forms = left, Counter(mention.name for mention in left)
        if emptied:
            story.merge(to, person)
    to.mentions = sorted({*to.mentions, *moved}, key=lambda mention: mention.first)
    to.forms = Counter(mention.name for mention in to.mentions)


def _split(story: ParsedBook, lookup: Lookup, split: Split) -> None:
    moved = _mentions(story, lookup, split.aliases, split.chapters, "split")
    new = Person(label=split.name or "", kept=True, named=any(mention.kind == "name" for mention in moved))
    genders = (gender_of(mention.name) for mention in sorted(moved, key=lambda mention: mention.first))
    new.gender = next((gender for gender in genders if gender != "unknown"), "unknown")
    story.people.append(new)
    _move(story, moved, new)


def _merge(story: ParsedBook, lookup: Lookup, merge: Merge) -> None:
    _check_chapters(story, [merge.from_chapter or 1], "merge")
    found = []
    for name in merge.names:
        with _skipped_if_nobody(story):
            found.append(lookup.find(name, "merge"))
    for other in list(dict.fromkeys(found))[1:]:
        kept, names = found[0], lookup.names()
        kept.label = names[kept]
        if not merge.from_chapter:
            kept.former_names += [names[other], *other.former_names]
        story.reveal(kept, other, merge.from_chapter or 1)


def _set_narrator(story: ParsedBook, lookup: Lookup, narrator: Narrator) -> None:
    _check_chapters(story, narrator.chapters, "narrator")
    person = lookup.find(narrator.name, "narrator", new=narrator.new)
    for index, paragraph in enumerate(story.tokens.paragraphs):
        if not narrator.chapters or paragraph.chapter in narrator.chapters:
            if story.narrators[index] is not person:
                story.disputed.add((story.narrators[index], paragraph.chapter))
            story.narrators[index] = person
            story.corrected_chapters.add(paragraph.chapter)
    telling = set(story.narrators)
    for nameless in [one for one in story.people if not (one.mentions or one.read_names or one in telling)]:
        person.former_names.append(nameless.label)
        story.people.remove(nameless)


def _rename(story: ParsedBook, lookup: Lookup, renames: list[Rename]) -> None:
    names, targets = lookup.names(), {}
    for rename in renames:
        with _skipped_if_nobody(story):
            targets[lookup.find(rename.name, "rename")] = rename
    for person, rename in targets.items():
        person.label, person.found_as, person.named_from = rename.to, names[person], rename.from_chapter
    for person, rename in targets.items():
        name = rename.to.casefold()
        namesakes = [each for each in story.people if (each.label or names.get(each, "")).casefold() == name]
        for other in (each for each in namesakes if each is not person and person in story.people):
            if person.same_as and person.same_as[0] is other:  # the user has seen through the disguise
                person.label, person.found_as, person.named_from = names[person], "", None
                other.named_from = rename.from_chapter
                story.reveal(other, person, rename.from_chapter or 1)
            elif other in targets or not _may_share(story, lookup, person, other, rename):
                raise AvatarError(
                    f'In the corrections, rename gives a second character the name "{rename.to}". '
                    "Choose another name, or merge the two."
                )


def _may_share(story: ParsedBook, lookup: Lookup, person: Person, other: Person, rename: Rename) -> bool:
    """The name is the person's own too, or its bearer is still to come, and a refusal would tell of them."""
    chapters = [*(story.tokens.chapter(each.first) for each in other.mentions), *other.read_names.values()]
    return (
        key_of(rename.to) in map(key_of, lookup.aliases(person))
        or (other.same_as is not None and other.same_as[0] is person)
        or (rename.from_chapter is not None and rename.from_chapter < min(chapters, default=0))
    )


def _corrected_quotes(story: ParsedBook, line: Line) -> list[int]:
    """The whole speech, or exactly the run that `until` ends. Words, unlike offsets, outlast an edition."""
    first = _quote(story, line)
    if line.until is None:
        return next(turn.quotes for turn in story.turns if first in turn.quotes)
    following = range(first, len(story.tokens.quotes))
    last = next((number for number in following if holds_words(_text(story, number), line.until)), None)
    if last is None:
        raise AvatarError(
            f'In the corrections, no line from "{line.text}" on has "{line.until}". Check its words.'
        )
    return list(range(first, last + 1))


def _text(story: ParsedBook, number: int) -> str:
    return story.text[story.tokens.quotes[number].start : story.tokens.quotes[number].end]


def _quote(story: ParsedBook, line: Line) -> int:
    tokens = story.tokens
    chapters = [tokens.paragraphs[quote.paragraph].chapter for quote in tokens.quotes]
    anywhere = [n for n in range(len(chapters)) if holds_words(_text(story, n), line.text)]
    found = [n for n in anywhere if chapters[n] == line.chapter]
    if not found:  # the chapters may have been numbered anew
        found = anywhere if len(anywhere) == 1 and len(line.text.split()) > 3 else []
    if not found or (line.occurrence or 1) > len(found):
        raise AvatarError(
            f'In the corrections, no line of chapter {line.chapter} has "{line.text}"'
            f"{' so many times' if found else ''}. Copy words from between one pair of quotation marks."
        )
    whole = [number for number in found if fold(_text(story, number)) == fold(line.text)]
    if line.occurrence or len(found) == 1 or len(whole) == 1:
        return found[line.occurrence - 1] if line.occurrence else (whole or found)[0]
    raise AvatarError(
        f'In the corrections, {len(found)} lines of chapter {line.chapter} have "{line.text}".',
        hint="Give more of the words, or say which with `occurrence`.",
    )
