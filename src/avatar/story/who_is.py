"""Finds whom or what a reader means. Only what has been read is looked at, so a miss tells nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.story import Evidence, Fact
from avatar.story.introductions import sentences_with
from avatar.story.view import View
from avatar.story.whos_who import Entry, places_and_things, quoted, whats_what, whos_who
from avatar.text.prose import WORD, fold, holds_words, tidy_message
from avatar.text.roles import TITLES, describes, holds_all, owner_and_role, same_relation, without_article

NEAR_SPELLING = 0.8
MOST_OTHERS = 3
FADING = 0.8  # of someone's presence, for each chapter since
LONGEST_NAME = 200  # characters

Meant = Character | Fact  # one of the view's cast, or a place or a thing


def who_is(view: View, asked: str) -> Entry:
    """By a name, a tie, a role or a near spelling; failing those, in the book's own sentences."""
    asked = re.sub(r"(?i)^wh(?:o|at)(?: is| was|['’]s) ", "", " ".join(tidy_message(asked).split())).strip(
        '?？"“”'
    )
    if not WORD.search(asked) or len(asked) > LONGEST_NAME:
        raise AvatarError("Give a name, or a few words such as 'the landlady'.")
    words = without_article(asked, view.story.language)
    words = words.title() if words.islower() and view.story.names.is_name(words) and words == asked else words
    uses = sentences_with(view, words)
    meant = _named(view, asked) or _meant(view, words) or ([] if uses else _spelt_nearly(view, words))
    entries = _entries(view, meant)
    if not entries:
        related, uses = _entries(view, _described_with(view, words)), uses or _scattered(view, words)
        entries = related if related and not uses else [_from_the_text(view, asked, uses), *related]
    entry, *others = entries
    # No note covers a chapter that is only begun, and there the same words may mean someone new.
    if (
        meant
        and entry.last_seen != view.position
        and (begun := [each for each in uses if each.chapter > view.position])
    ):
        new = _from_the_text(view, asked, begun)
        if fold(words) != fold(without_article(entry.name, view.story.language)):
            return replace(new, others=entries[:MOST_OTHERS])
        entry = replace(entry, paragraph=f"{entry.paragraph} {new.paragraph}")
    return replace(entry, others=others[:MOST_OTHERS])


def _entries(view: View, meant: Sequence[Meant]) -> list[Entry]:
    found = meant[: MOST_OTHERS + 1]
    return [whats_what(view, each) if isinstance(each, Fact) else whos_who(view, each) for each in found]


def _meant(view: View, words: str) -> list[Meant]:
    if found := _named(view, words) or _by_tie(view, words):
        return found
    language, lines = view.story.language, _lines(view)
    described = {key for key, line in lines if describes(words, line, language)}
    tied = _tied_as(view, words)
    if narrators := [
        each for each in view.cast if words.lower() == "narrator" and view.position in each.narrates
    ]:
        return [*narrators]
    found = [each for each in _all(view) if _key(view, each) in described | tied]
    partly = _partly_named(view, words)
    if partly and words[0].isupper():
        return partly
    return _by_presence(view, [*partly, *found], first=described | {_key(view, each) for each in partly})


def _names(meant: Meant) -> list[str]:
    return (
        [meant.subject] if isinstance(meant, Fact) else [meant.name, *(alias.text for alias in meant.aliases)]
    )


def _named(view: View, name: str) -> list[Meant]:
    """Those of whom it is a whole name."""
    language, wanted = view.story.language, fold(name)
    found = [
        each
        for each in _all(view)
        if any(wanted in (fold(known), fold(without_article(known, language))) for known in _names(each))
    ]
    if not found and language != "en" and " " not in name:  # it may have a particle or an ending
        shown = [
            view.shown_names[each.name]
            for each in view.mentioned(name)
            if len(name) <= 2 + max(map(len, _names(each)))
        ]
        found = [each for each in view.cast if each.name in shown[-1:] and not re.search("[의の的].", name)]
    return _by_presence(view, found)


def _partly_named(view: View, words: str) -> list[Meant]:
    """A surname means first those who go by it, and then those who have married into it."""
    found = [
        each
        for each in _all(view)
        if any(describes(words, known, view.story.language, is_name=True) for known in _names(each))
    ]
    return sorted(_by_presence(view, found), key=lambda each: not holds_words(_names(each)[0], words))


def _by_tie(view: View, words: str) -> list[Meant]:
    """Such as "Ned's aunt", or "the aunt of Ned"."""
    for owner, role in owner_and_role(words):
        for each in _meant(view, without_article(owner, "en"))[:1]:
            own, language = view.identities(_key(view, each)), view.story.language
            described = {key for key, line in _lines(view) if describes(role, line, language)}
            kin = {fact.subject for fact in view.facts if fact.kind == "relation" and fact.object in own}
            keys = _tied_as(view, role, own)
            if not keys and language != "en":  # a tie's word is English
                keys = {
                    key for key, line in _lines(view) if describes(words, line, language)
                } or described & kin
            if keys:
                return _by_presence(view, (one for one in view.cast if _key(view, one) in keys), described)
    return []


def _tied_as(view: View, role: str, others: set[str] | None = None) -> set[str]:
    """Those who are that to somebody, or failing them have been."""
    genders = {each.name: each.gender for each in view.story.cast}
    for facts in (view.facts, (each for each in view.story.facts if each.from_chapter <= view.position)):
        ties = (
            each for each in facts if each.kind == "relation" and (others is None or each.object in others)
        )
        if found := {
            each.subject
            for each in ties
            if same_relation(role, each.relation, genders.get(each.subject, "unknown"), loosely=bool(others))
        }:
            return {view.unmasked.get(each, each) for each in found}
    return set()


def _spelt_nearly(view: View, words: str) -> list[Meant]:
    title, _, rest = words.partition(" ")
    gender = {"mr": "male", "miss": "female"}.get(fold(title)) if " " in rest else None  # before a full name
    if found := [
        each for each in _named(view, rest) if isinstance(each, Character) and each.gender == gender
    ]:
        return [*found]
    known = {fold(text) for each in _all(view) for text in _names(each)}
    spellings = sorted(known | {word for each in known for word in each.split() if len(word) > 3})
    for near in get_close_matches(fold(words), spellings, 1, NEAR_SPELLING):
        # "Mrs. Hale" is nearly "Mr. Hale", but is somebody else.
        if TITLES & {*fold(words).split()} <= {*near.split()} and not owner_and_role(words):
            return _named(view, near) or _partly_named(view, near.title())
    return []


def _described_with(view: View, words: str) -> list[Meant]:
    """Those whose description holds the words anywhere. They may only have to do with what is meant."""
    if words[0].isupper():
        return []
    keys = {key for key, line in _lines(view) if holds_all(words, line, view.story.language)}
    return _by_presence(view, (each for each in _all(view) if _key(view, each) in keys))


def _scattered(view: View, words: str) -> list[Evidence]:
    """The sentences that hold a description's words in any order, or that the reading tells with them."""
    last, language = words.split()[-1], view.story.language
    found = [] if last[0].isupper() or owner_and_role(words) else sentences_with(view, last)
    found = [each for each in found if holds_all(words, each.text, language)]
    return (
        found or [note.evidence for _, note in view.notes_known_to(None) if holds_words(note.text, words)][:1]
    )


def _from_the_text(view: View, name: str, uses: Sequence[Evidence]) -> Entry:
    """The first two sentences, which bring someone in, and the last."""
    if not uses and view.position and not view.story.cast and view.story.language != "en":
        raise AvatarError(view.how_far_read, hint=view.how_to_read_on)
    if not uses:
        raise AvatarError(
            f"Nobody called {name!r} has come into the book so far, nor any such place or thing.",
            hint=f"`avatar cast {view.story.files.id}` lists those who have.",
        )
    if name.islower():  # a common word means most where it comes most often
        [(chapter, _)] = Counter(each.chapter for each in reversed(uses)).most_common(1)
        uses = [each for each in uses if each.chapter >= chapter]
    shown = [*uses[:2], *uses[2:][-1:]]
    return Entry(name, quoted(view, shown[:1]), quoted(view, shown), "words", first_named=shown[0])


def _by_presence(view: View, meant: Iterable[Meant], first: Iterable[str] = ()) -> list[Meant]:
    """Those who have been most in the story of late come first. `first` count threefold."""

    def presence(each: Meant) -> float:
        key = _key(view, each)
        since = each.from_chapter if isinstance(each, Fact) else each.first_chapter
        chapters = [scene.chapter for scene in view.scenes if key in scene.present] or [since]
        return (1 + 2 * (key in first)) * sum(FADING ** (view.position - chapter) for chapter in chapters)

    return sorted({_key(view, each): each for each in meant}.values(), key=presence, reverse=True)


def _lines(view: View) -> list[tuple[str, str]]:
    """All that the reading has said anybody or anything is, since a reader may recall an earlier line."""
    facts = (
        each for each in view.story.facts if each.relation == "is" and each.from_chapter <= view.position
    )
    return [(view.unmasked.get(each.subject, each.subject), each.object) for each in facts]


def _all(view: View) -> list[Meant]:
    return [*view.cast, *places_and_things(view)]


def _key(view: View, meant: Meant) -> str:
    """Their name in the tables."""
    return meant.subject if isinstance(meant, Fact) else view.story.character(meant.character_id).name
