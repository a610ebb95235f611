"""Gathers the grounds for ties: what the text and the notes state, how people are addressed, and titles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.notes.people import MARK, People, ids_in
from avatar.extractors.ties.kinds import GENDER_OF, KIND_OF, KINDS, Vote
from avatar.extractors.ties.statements import (
    ADJECTIVES,
    OWNER,
    TIE,
    is_spoken_of,
    stated_ties,
)
from avatar.schemas.notes import SceneNotes
from avatar.schemas.story import Evidence
from avatar.text.prose import plain, straight_quotes

STATED, NOTED, TAGGED, CALLED, NEARBY, TITLED = 2.0, 1.3, 1.4, 0.7, 0.5, 1.0  # weights; 2 is enough for a tie
NAMESAKE = 2.0  # times the weight, for two of one surname

_HAS_TIE = re.compile(rf"\b(?:{TIE}|married)", re.IGNORECASE)
_CALLED = re.compile(rf"(?:^|, |! )(?:[Mm]y )?{ADJECTIVES}({TIE})(?=[,.!?;]|$)", re.IGNORECASE)
_IN_TAG = re.compile(rf"^(?:said|\w+ed) (his|her|my) ({TIE})\b(?!['’])")
_UNNAMED = re.compile(rf"{OWNER} {ADJECTIVES}(?P<word>{TIE})\b(?!-|,? <)")
_TITLE = re.compile(r"(Mr|Mrs)\.? (\w+)")
_PRONOUN_GENDER = {"his": "male", "her": "female"}


class _Voter:
    def __init__(self, annotated: AnnotatedBook) -> None:
        self.annotated, self.cast = annotated, annotated.cast

    def vote(
        self, who: str | None, word: str, whom: str | None, weight: float, where: Evidence
    ) -> list[Vote]:
        """Empty if the word cannot fit the two."""
        word = word.lower()
        if not who or not whom or who == whom:
            return []
        if self.cast[who].gender not in (GENDER_OF.get(word, self.cast[who].gender), "unknown"):
            return []
        kind, surnames = KIND_OF[word], (self.surname(who), self.surname(whom))
        if KINDS[kind].group == "family" and self.are_namesakes(who, whom):
            weight *= NAMESAKE
        elif kind in ("sibling", "parent", "child") and all(surnames) and not self._is_married(who, whom):
            return []  # "my dear sister" to an in-law
        if self._is_of_the_wrong_generation(who, kind, whom):
            return []
        return [Vote(who, kind, whom, weight, where.chapter, where)]

    def surname(self, key: str) -> str | None:
        *rest, last = self.cast[key].name.split()
        return last if rest and last.istitle() and rest[-1] not in ("Sir", "Lady", "Aunt", "Uncle") else None

    def are_namesakes(self, one: str, other: str) -> bool:
        return self.surname(one) is not None and self.surname(one) == self.surname(other)

    def is_a_miss(self, key: str, chapter: int) -> bool:
        """Whether she is unmarried, and the book has given her surname by the chapter."""
        aliases, surname = self.cast[key].aliases, self.surname(key)
        so_far = [each.text for each in aliases if each.first_chapter <= chapter]
        return (
            any(each.text.startswith("Miss") for each in aliases)
            and any(each.endswith(f" {surname}") for each in so_far)
            and not any(each.startswith(("Mrs", "Lady")) for each in so_far)
        )

    def _is_of_the_wrong_generation(self, who: str, kind: str, whom: str) -> bool:
        """A Miss is nobody's mother, and Mrs. Hale is no sister to Miss Hale."""
        titles = [
            {alias.text.split()[0].rstrip(".") for alias in self.cast[key].aliases} for key in (who, whom)
        ]
        is_miss, is_mrs = (
            [title in each and other not in each for each in titles]
            for title, other in (("Miss", "Mrs"), ("Mrs", "Miss"))
        )
        if kind in ("parent", "child"):
            return is_miss[kind == "child"]
        return kind == "sibling" and self.are_namesakes(who, whom) and is_mrs[0] != is_mrs[1] and any(is_miss)

    def _is_married(self, *keys: str) -> bool:
        return any(alias.text.startswith(("Mrs", "Lady")) for key in keys for alias in self.cast[key].aliases)

    def antecedent(self, pronoun: str, before: str, subject: str | None = None) -> str | None:
        gender = _PRONOUN_GENDER.get(pronoun)
        fitting = {key for key in (subject, *MARK.findall(before)) if key and self.cast[key].gender == gender}
        return fitting.pop() if len(fitting) == 1 else None

    def owner(self, sentence: Sentence, pronoun: str, before: str) -> str | None:
        if pronoun == "my":
            return sentence.owner if sentence.spoken else self.annotated.narrator_at(sentence.start)
        if pronoun == "your":
            return sentence.listeners[0] if len(sentence.listeners) == 1 else None
        return self.antecedent(pronoun, before, None if sentence.spoken else sentence.owner)

    def marked(self, sentence: Sentence) -> str:
        text = straight_quotes(sentence.text).replace("<", "(").replace(">", ")")
        for each in reversed(self.annotated.mentions(sentence)):
            if not _HAS_TIE.search(self.annotated.text[each.start : each.end]):  # "Aunt Polly", "my father"
                start, end = each.start - sentence.start, each.end - sentence.start
                text = f"{text[:start]}<{each.character_id}>{text[end:]}"
        return plain(text)


def votes_in_text(annotated: AnnotatedBook) -> list[Vote]:
    voter, votes, hints = _Voter(annotated), list[Vote](), list[Vote]()
    sentences = annotated.sentences
    for number, sentence in enumerate(sentences):
        if _HAS_TIE.search(sentence.text):
            votes += _stated(voter, sentence, sentences[number - 1])
            hints += _nearby(voter, sentence, sentences[max(0, number - 1) : number + 2])
    return [*votes, *_steady(voter, hints), *_titles(voter), *_misses(voter)]


def _stated(voter: _Voter, sentence: Sentence, previous: Sentence) -> Iterator[Vote]:
    where, listener = sentence.evidence, sentence.listeners[0] if len(sentence.listeners) == 1 else None
    marked = voter.marked(sentence)
    for who, word, whom in stated_ties(
        marked, lambda pronoun, before: voter.owner(sentence, pronoun, before)
    ):
        if who != listener:  # in "Ask my brother, Ada", she is not the brother
            yield from voter.vote(who, word, whom, STATED, where)
    if (
        sentence.spoken
        and (found := _CALLED.search(sentence.text))
        and found[1].lower() not in ("child", "son")
    ):
        heard = [
            v for key in sentence.listeners for v in voter.vote(key, found[1], sentence.owner, CALLED, where)
        ]
        yield from _only(voter, heard)
    if previous.spoken and (found := _IN_TAG.match(sentence.text)):  # "said her father"
        others = previous.listeners if len(previous.listeners) == 1 else previous.named
        gender = _PRONOUN_GENDER.get(found[1])
        keys = dict.fromkeys(key for key in others if gender in (None, voter.cast[key].gender))
        yield from _only(
            voter, [v for key in keys for v in voter.vote(previous.owner, found[2], key, TAGGED, where)]
        )
    for mention in voter.annotated.mentions(sentence) if sentence.spoken else ():
        if found := re.match(r"(Aunt|Uncle|Cousin) [A-Z]", voter.annotated.text[mention.start : mention.end]):
            yield from voter.vote(mention.character_id, found[1], sentence.owner, CALLED, where)


def _only(voter: _Voter, votes: Sequence[Vote]) -> Sequence[Vote]:
    """The one that could be meant, or the one namesake among several."""
    if len(votes) > 1:
        votes = [each for each in votes if voter.are_namesakes(each.who, each.whom)]
    return votes if len(votes) == 1 else []


def _nearby(voter: _Voter, sentence: Sentence, around: Sequence[Sentence]) -> Iterator[Vote]:
    """For "her sister" with no name, the only one close by who could be meant."""
    marked = voter.marked(sentence)
    for found in _UNNAMED.finditer(marked):
        whom = next(iter(ids_in(found["owner"])), None)
        whom = whom or voter.owner(sentence, found["owner"].lower(), marked[: found.start()])
        near = {key for each in around for key in (*each.named, each.owner)} - {*sentence.listeners}
        near -= {sentence.owner}
        fitting = [v for key in near for v in voter.vote(key, found["word"], whom, NEARBY, sentence.evidence)]
        yield from (each for each in _only(voter, fitting) if KINDS[each.kind].group == "family")


def _steady(voter: _Voter, hints: Sequence[Vote]) -> Iterator[Vote]:
    """Anyone may be near "her sister" by chance. A hint counts for a namesake, or for the usual one."""
    counts: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for hint in hints:
        seen = counts[hint.whom, hint.kind, voter.cast[hint.who].gender]
        seen[hint.who] += 1
        if voter.are_namesakes(hint.who, hint.whom) or 2 * seen[hint.who] > seen.total() + 1:
            yield hint


def _titles(voter: _Voter) -> Iterator[Vote]:
    """Mr. and Mrs. Hale are married, unless the text says otherwise."""
    annotated = voter.annotated
    first: dict[tuple[str, str, str], Evidence] = {}
    for sentence in annotated.sentences:
        for mention in annotated.mentions(sentence):
            if found := _TITLE.fullmatch(annotated.text[mention.start : mention.end]):
                first.setdefault((found[2], found[1], mention.character_id), sentence.evidence)
    for one, other in (pair for pair in permutations(first, 2) if pair[0][0] == pair[1][0]):
        men = {key for surname, title, key in first if (surname, title) == (one[0], "Mr")}
        if (one[1], other[1]) == ("Mr", "Mrs") and len(men) == 1:
            wife, where = annotated.cast[other[2]], max(first[one], first[other], key=lambda each: each.start)
            if any(each.text.startswith("Miss") and one[0] not in each.text for each in wife.aliases):
                yield from voter.vote(one[2], "spouse", other[2], STATED, where)  # she has taken his name
            elif wife.name.startswith("Mrs"):
                yield from voter.vote(one[2], "spouse", other[2], TITLED, where)


def _misses(voter: _Voter) -> Iterator[Vote]:
    """Miss Hale and Ada Hale are sisters, once a scene names both and speaks of a sister."""
    annotated, paired = voter.annotated, set[tuple[str, str]]()
    for scene in annotated.scenes:
        sentences = annotated.sentences_of(scene)
        if said := next((each for each in sentences if "sister" in each.text), None):
            named = sorted({key for each in sentences for key in each.named})
            for pair in (each for each in combinations(named, 2) if each not in paired):
                if voter.are_namesakes(*pair) and all(voter.is_a_miss(key, scene.chapter) for key in pair):
                    paired.add(pair)
                    yield from voter.vote(pair[0], "sister", pair[1], TITLED, said.evidence)


def votes_in_notes(annotated: AnnotatedBook, people: People, rows: Sequence[SceneNotes]) -> Iterator[Vote]:
    """A model may know a family from memory, so a family tie needs a word for it in the scene."""
    voter = _Voter(annotated)
    for row in rows:
        for note in row.notes:
            marked = people.marked_note(note)
            for who, word, whom in stated_ties(marked, voter.antecedent):
                kind = KIND_OF[word]
                if KINDS[kind].group != "family" or is_spoken_of(kind, annotated.text[row.start : row.end]):
                    is_sure = note.is_sure and is_spoken_of(kind, note.evidence.text)
                    yield from voter.vote(who, word, whom, STATED if is_sure else NOTED, note.evidence)
