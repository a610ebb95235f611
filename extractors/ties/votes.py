"""Gathers the grounds for ties: what the text and the notes state, and how people are addressed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.notes.people import People
from avatar.extractors.ties.households import votes_on_households
from avatar.extractors.ties.kinds import KIND_OF, KINDS, Vote
from avatar.extractors.ties.statements import (
    ADJECTIVES,
    OWNER,
    TIE,
    is_spoken_of,
    stated_ties,
)
from avatar.extractors.ties.voter import CALLED, HAS_TIE, NEARBY, NOTED, PRONOUN_GENDER, STATED, TAGGED, Voter
from avatar.schemas.notes import SceneNotes

TURN_REACH = 8  # sentences before a speech tag, in which the turn before is looked for

_CALLED = re.compile(rf"(?:^|, |! )(?:[Mm]y )?{ADJECTIVES}({TIE})(?=[,.!?;]|$)", re.IGNORECASE)
_IN_TAG = re.compile(rf"^(?:said|\w+ed) (his|her|my) ({TIE})\b(?!['’])")
_UNNAMED = re.compile(rf"{OWNER} {ADJECTIVES}(?P<word>{TIE})\b(?!-|,? <)")


def votes_in_text(annotated: AnnotatedBook) -> list[Vote]:
    voter, votes, hints = Voter(annotated), list[Vote](), list[Vote]()
    sentences = annotated.sentences
    for number, sentence in enumerate(sentences):
        if HAS_TIE.search(sentence.text):
            votes += _stated(voter, sentence)
            votes += _tagged(voter, sentence, sentences[max(0, number - TURN_REACH) : number])
            hints += _nearby(voter, sentence, sentences[max(0, number - 1) : number + 2])
    return [*votes, *_steady(voter, hints), *votes_on_households(voter)]


def _stated(voter: Voter, sentence: Sentence) -> Iterator[Vote]:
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
    for mention in voter.annotated.mentions(sentence) if sentence.spoken else ():
        if found := re.match(r"(Aunt|Uncle|Cousin) [A-Z]", voter.annotated.text[mention.start : mention.end]):
            yield from voter.vote(mention.character_id, found[1], sentence.owner, CALLED, where)


def _tagged(voter: Voter, tag: Sentence, before: Sequence[Sentence]) -> Sequence[Vote]:
    """In "said her father", she is the one spoken to, or else someone in this turn or the one before."""
    if not (before and (line := before[-1]).spoken and (found := _IN_TAG.match(tag.text))):
        return []
    answered = [each for each in before if each.spoken and each.turn != line.turn and each.scene == tag.scene]
    others = [*line.named, *(key for each in answered[-1:] for key in (each.owner, *each.named))]
    gender = PRONOUN_GENDER.get(found[1])
    for keys in (line.listeners * (len(line.listeners) == 1), dict.fromkeys(others)):
        fitting = (key for key in keys if key and gender in (None, voter.cast[key].gender))
        if votes := [
            v for key in fitting for v in voter.vote(line.owner, found[2], key, TAGGED, tag.evidence)
        ]:
            return _only(voter, votes)
    return []


def _only(voter: Voter, votes: Sequence[Vote]) -> Sequence[Vote]:
    """The one that could be meant, or the one namesake among several."""
    if len(votes) > 1:
        votes = [each for each in votes if voter.are_namesakes(each.who, each.whom)]
    return votes if len(votes) == 1 else []


def _nearby(voter: Voter, sentence: Sentence, around: Sequence[Sentence]) -> Iterator[Vote]:
    """For "her sister" with no name, the only one close by who could be meant."""
    marked = voter.marked(sentence)
    for found in _UNNAMED.finditer(marked):
        whom = voter.owner(sentence, found["owner"], marked[: found.start()])
        near = {key for each in around for key in (*each.named, each.owner)} - {*sentence.listeners}
        near -= {sentence.owner}
        fitting = [v for key in near for v in voter.vote(key, found["word"], whom, NEARBY, sentence.evidence)]
        yield from (each for each in _only(voter, fitting) if KINDS[each.kind].group == "family")


def _steady(voter: Voter, hints: Sequence[Vote]) -> Iterator[Vote]:
    """Anyone may be near "her sister" by chance. A hint counts for a namesake, or for the usual one."""
    counts: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for hint in hints:
        seen = counts[hint.whom, hint.kind, voter.cast[hint.who].gender]
        seen[hint.who] += 1
        if voter.are_namesakes(hint.who, hint.whom) or 2 * seen[hint.who] > seen.total() + 1:
            yield hint


def votes_in_notes(annotated: AnnotatedBook, people: People, rows: Sequence[SceneNotes]) -> Iterator[Vote]:
    """A model may know a family from memory, so a family tie needs a word for it in the scene."""
    voter = Voter(annotated)
    for row in rows:
        for note in row.notes:
            marked = people.marked_note(note)
            for who, word, whom in stated_ties(marked, voter.antecedent):
                kind = KIND_OF[word]
                if KINDS[kind].group != "family" or is_spoken_of(kind, annotated.text[row.start : row.end]):
                    is_sure = note.is_sure and is_spoken_of(kind, note.evidence.text)
                    yield from voter.vote(who, word, whom, STATED if is_sure else NOTED, note.evidence)
