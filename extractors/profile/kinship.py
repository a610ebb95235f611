"""What one character is to another, counted from the words that the book uses for the tie.

A model that knows the book would say "husband" in the first chapter, so no model is asked.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, pairwise
from weakref import WeakKeyDictionary

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.schemas.story import Evidence

FEMALE = (
    "mother",
    "daughter",
    "sister",
    "wife",
    "aunt",
    "niece",
    "grandmother",
    "governess",
    "landlady",
    "maid",
)
MALE = ("father", "son", "brother", "husband", "uncle", "nephew", "grandfather", "landlord")
EITHER = (
    "cousin",
    "friend",
    "client",
    "colleague",
    "servant",
    "apprentice",
    "guardian",
    "partner",
    "clerk",
    "enemy",
)
PET_NAMES = {"mamma": "mother", "mama": "mother", "papa": "father"}

_TIE = "|".join([*FEMALE, *MALE, *EITHER, *PET_NAMES])
_KIND_WORDS = r"(?:(?:own|dear|dearest|old|good|intimate|eldest|elder|younger|youngest|little) )*"
_BEFORE_NAME = re.compile(rf"\b(?:[Mm]y|[Hh]is|[Hh]er) {_KIND_WORDS}({_TIE})(?: and \w+)?,? $")
_CALLED = re.compile(rf"(?:^|, |! )(?:[Mm]y )?{_KIND_WORDS}({_TIE})(?=[,.!?;]|$)", re.IGNORECASE)
_CLOSE_KIN = re.compile(
    rf"\b([Mm]y|[Hh]is|[Hh]er) {_KIND_WORDS}(mother|father|sister|brother|son|daughter|wife|husband)\b"
)
_IN_TAG = re.compile(rf"^(?:said|\w+ed) (?:his|her|my) ({_TIE})\b")

Votes = dict[str, list[Sentence]]
# Counted once for each pair, since it is asked for in every chapter.
_COUNTED: WeakKeyDictionary[AnnotatedBook, dict[tuple[str, str], Votes]] = WeakKeyDictionary()


def kind_of(annotated: AnnotatedBook, me: str, other: str, chapter: int) -> tuple[str | None, list[Evidence]]:
    """The tie most often named up to a chapter, and the first sentence that names it."""
    counted = _COUNTED.setdefault(annotated, {})
    if (me, other) not in counted:
        counted[me, other] = _votes(annotated, me, other)
    votes = counted[me, other]
    so_far = {tie: bisect_right(votes[tie], chapter, key=lambda each: each.chapter) for tie in votes}
    ranked = sorted(votes, key=lambda tie: -so_far[tie])
    counts = [so_far[tie] for tie in ranked] + [0, 0]
    if counts[0] < 3 or counts[0] < 1.5 * counts[1]:
        return None, []
    return ranked[0], [votes[ranked[0]][0].evidence]


def _votes(annotated: AnnotatedBook, me: str, other: str) -> Votes:
    character = annotated.cast[other]
    barred = {"female": MALE, "male": FEMALE}.get(character.gender, ())
    if (surname := _surname(annotated, me)) == _surname(annotated, other):
        is_matron = any(alias.text in (f"Mrs. {surname}", f"Lady {surname}") for alias in character.aliases)
        barred += ("sister", "daughter") if is_matron else ("mother", "grandmother", "aunt")
    votes: Votes = {}
    found = chain(_ties(annotated, me, other), _household(annotated, me, other))
    for word, sentence, weight in sorted(found, key=lambda entry: entry[1].start):
        tie = PET_NAMES.get(word.lower(), word.lower())
        if tie not in barred:
            votes.setdefault(tie, []).extend([sentence] * weight)
    return votes


def _surname(annotated: AnnotatedBook, character_id: str) -> str:
    return annotated.cast[character_id].name.split()[-1]


def _household(annotated: AnnotatedBook, me: str, other: str) -> Iterator[tuple[str, Sentence, int]]:
    """For two of one surname, "her sister" in or beside a sentence that names the other."""
    if _surname(annotated, me) != _surname(annotated, other):
        return
    for previous, sentence in pairwise(annotated.sentences):
        about = {*previous.named, *sentence.named, previous.owner} - {me, None}
        if me in (sentence.owner, *sentence.named) and other in about and len(about) <= 2:
            for pronoun, tie in _CLOSE_KIN.findall(sentence.text):
                if not sentence.spoken or (pronoun.lower() == "my" and sentence.owner == me):
                    yield tie, sentence, 1


def _ties(annotated: AnnotatedBook, me: str, other: str) -> Iterator[tuple[str, Sentence, int]]:
    previous = None
    for sentence in annotated.sentences:
        if sentence.owner == me and other in sentence.named:
            for mention in annotated.mentions(sentence):
                before = annotated.text[max(sentence.start, mention.start - 80) : mention.start]
                mine = not sentence.spoken or re.search(r"\b[Mm]y [\w ,]{0,40}$", before)
                if mention.character_id == other and mine and (found := _BEFORE_NAME.search(before)):
                    yield found[1], sentence, 3
        if (
            sentence.owner == me
            and sentence.listeners == (other,)
            and (found := _CALLED.search(sentence.text))
        ):
            yield found[1], sentence, 1
        answers_me = previous and previous.owner == other and previous.listeners == (me,)
        if answers_me and not sentence.spoken and (found := _IN_TAG.match(sentence.text)):
            yield found[1], sentence, 1
        previous = sentence
