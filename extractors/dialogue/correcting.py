"""Applies a user's corrections to the cast, before any line is given out."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches

from avatar.extractors.dialogue.character_ids import slug
from avatar.extractors.dialogue.naming import aliases_of, spelling, unique_names
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.people import Person, gender_of
from avatar.schemas.corrections import Corrections, Narrator, Split
from avatar.schemas.errors import AvatarError


def apply_corrections(story: ParsedBook, corrections: Corrections) -> None:
    for split in corrections.split:
        _split(story, split)
    renamed = {_key(rename.to): rename.name for rename in corrections.rename}
    for merge in corrections.merge:
        kept, *others = dict.fromkeys(_find(story, name, "merge", renamed) for name in merge.names)
        kept.label = _names(story)[kept]
        for other in others:
            kept.former_names += [_names(story)[other], *other.former_names]
            story.merge(kept, other)
    for narrator in corrections.narrator:
        _set_narrator(story, narrator, renamed)
    names = _names(story)
    targets = [(_find(story, rename.name, "rename", {}), rename.to) for rename in corrections.rename]
    for person, name in targets:
        person.label, person.found_as = name, names[person]
    _check_unique(story, [person for person, _ in targets], names)
    for person in story.people:
        person.kept = person.kept or bool(person.label and person.mentions)
    story.renumber()


def _key(name: str) -> str:
    """Case, accents and punctuation do not matter, so an id finds its character too."""
    return slug(name) if any(letter.isascii() and letter.isalnum() for letter in name) else name.casefold()


def _names(story: ParsedBook) -> dict[Person, str]:
    return dict(zip(story.people, unique_names(story.text, story.tokens, story.people), strict=True))


def _find(story: ParsedBook, wanted: str, action: str, renamed: dict[str, str]) -> Person:
    """By name or id first, then by alias, then by the name that a rename gives."""
    names = _names(story)
    key = _key(wanted)
    found = [person for person, name in names.items() if _key(name) == key]
    aliases = {person: [a.text for a in aliases_of(story.text, story.tokens, person)] for person in names}
    found = found or [person for person in names if key in map(_key, aliases[person])]
    if len(found) > 1:
        listed = ", ".join(f'"{names[person]}"' for person in found)
        raise AvatarError(f'In the corrections, {action} "{wanted}" could mean {listed}. Write one of those.')
    if found:
        return found[0]
    if key in renamed:
        return _find(story, renamed[key], action, {})
    raise _unknown(wanted, action, [*names.values(), *(text for texts in aliases.values() for text in texts)])


def _unknown(wanted: str, action: str, known: Sequence[str]) -> AvatarError:
    by_case = {name.casefold(): name for name in known}
    near = [f'"{by_case[name]}"' for name in get_close_matches(wanted.casefold(), by_case)]
    fix = f"Did you mean {' or '.join(near)}?" if near else "Use a name that `avatar cast` lists."
    if action == "narrator":
        fix += " For a name that the book never gives, add `new = true`."
    return AvatarError(f'In the corrections, {action} names "{wanted}", who is not in the cast. {fix}')


def _check_chapters(story: ParsedBook, chapters: list[int], action: str) -> None:
    last = max((paragraph.chapter for paragraph in story.tokens.paragraphs), default=0)
    if max(chapters, default=0) > last:
        raise AvatarError(
            f"In the corrections, {action} names chapter {max(chapters)}. Use chapters from 1 to {last}."
        )


def _split(story: ParsedBook, split: Split) -> None:
    _check_chapters(story, split.chapters, "split")
    written = {
        mention: spelling(story.text, story.tokens, mention)
        for person in story.people
        for mention in person.mentions
        if not split.chapters or story.tokens.chapter(mention.first) in split.chapters
    }
    moved = set()
    for alias in split.aliases:
        keys = {_key(alias), _key(alias).removeprefix("the-")}
        matching = {mention for mention, text in written.items() if _key(text) in keys}
        if not matching:
            action = "split (in the chapters given)" if split.chapters else "split"
            raise _unknown(alias, action, list(written.values()))
        moved |= matching
    new = Person(mentions=sorted(moved, key=lambda mention: mention.first), label=split.name or "", kept=True)
    new.forms = Counter(mention.name for mention in new.mentions)
    new.named = any(mention.kind == "name" for mention in moved)
    genders = [gender for name in new.forms if (gender := gender_of(name)) != "unknown"]
    new.gender = genders[0] if genders else "unknown"
    for mention in moved:
        story.namesakes.pop(mention, None)
    story.people.append(new)
    for person in story.people[:-1]:
        left = [mention for mention in person.mentions if mention not in moved]
        emptied = person.mentions and not left
        person.mentions, person.forms = left, Counter(mention.name for mention in left)
        if emptied:
            story.merge(new, person)


def _set_narrator(story: ParsedBook, narrator: Narrator, renamed: dict[str, str]) -> None:
    _check_chapters(story, narrator.chapters, "narrator")
    known = _key(narrator.name) in map(_key, _names(story).values())
    if narrator.new and not known:
        person = Person(label=narrator.name)
        story.people.append(person)
    else:
        person = _find(story, narrator.name, "narrator", renamed)
    for index, paragraph in enumerate(story.tokens.paragraphs):
        if not narrator.chapters or paragraph.chapter in narrator.chapters:
            story.narrators[index] = person
    telling = set(story.narrators)
    for nameless in [one for one in story.people if not one.mentions and one not in telling]:
        person.former_names.append(nameless.label)
        story.people.remove(nameless)


def _check_unique(story: ParsedBook, renamed: list[Person], names: dict[Person, str]) -> None:
    for person in renamed:
        for other in story.people:
            if other is not person and (other.label or names[other]).casefold() == person.label.casefold():
                raise AvatarError(
                    f'In the corrections, rename gives a second character the name "{person.label}". '
                    "Choose another name, or merge the two."
                )
