"""Ties that a novel shows without stating them: by titles, surnames, and talk of "her daughters"."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from avatar.extractors.annotated_book import Sentence
from avatar.extractors.spans import within
from avatar.extractors.ties.kinds import Vote
from avatar.extractors.ties.statements import ADJECTIVES, OWNER
from avatar.extractors.ties.voter import CALLED, NEARBY, STATED, TITLED, Voter
from avatar.schemas.story import Evidence

_TITLE = re.compile(r"(Mr|Mrs)\.? (\w+)")
_CHILDREN = re.compile(rf"{OWNER} {ADJECTIVES}(?P<word>daughter|son)s\b(?!-)")


def votes_on_households(voter: Voter) -> list[Vote]:
    return [*_titles(voter), *_misses(voter), *_children(voter)]


def _titles(voter: Voter) -> Iterator[Vote]:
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


def _misses(voter: Voter) -> Iterator[Vote]:
    """Miss Hale and Ada Hale are sisters, once a scene names both and speaks of a sister."""
    annotated, paired = voter.annotated, set[tuple[str, str]]()
    for scene in annotated.scenes:
        sentences = annotated.sentences_of(scene)
        if talk := [each for each in sentences if "sister" in each.text]:
            named = sorted({key for each in sentences for key in each.named})
            for pair in (each for each in combinations(named, 2) if each not in paired):
                if voter.are_namesakes(*pair) and all(voter.is_a_miss(key, scene.chapter) for key in pair):
                    paired.add(pair)
                    said = _closest(talk, [[each for each in sentences if key in each.named] for key in pair])
                    yield from voter.vote(pair[0], "sister", pair[1], TITLED, said.evidence)


def _closest(sentences: Sequence[Sentence], groups: Sequence[Sequence[Sentence]]) -> Sentence:
    return min(
        sentences, key=lambda one: sum(min(abs(one.start - each.start) for each in group) for group in groups)
    )


def _children(voter: Voter) -> Iterator[Vote]:
    """In a scene that speaks of Mrs. Hale's daughters, a Hale who goes by her first name is likely one.

    Someone there with no surname may as well be a maid, so for them it counts once, and is not enough.
    """
    annotated, counted = voter.annotated, set[str]()
    for scene in annotated.scenes:
        mentions = within(annotated.dialogue.mentions, scene.start, scene.end)
        for (parent, word), where in _children_spoken_of(voter, annotated.sentences_of(scene)).items():
            for key in sorted({each.character_id for each in mentions if voter.is_a_first_name(each)}):
                if voter.are_namesakes(key, parent):
                    yield from voter.vote(key, word, parent, NEARBY, where)
                elif key not in counted and not voter.surname(key) and voter.cast[key].name in scene.present:
                    counted.add(key)
                    yield from voter.vote(key, word, parent, CALLED, where)


def _children_spoken_of(voter: Voter, sentences: Sequence[Sentence]) -> dict[tuple[str, str], Evidence]:
    """By the parent, and "daughter" or "son"."""
    places: dict[tuple[str, str], Evidence] = {}
    for sentence in (each for each in sentences if "daughters" in each.text or "sons" in each.text):
        marked = voter.marked(sentence)
        for found in _CHILDREN.finditer(marked):
            if parent := voter.owner(sentence, found["owner"], marked[: found.start()]):
                places.setdefault((parent, found["word"]), sentence.evidence)
    return places
