"""Keeps thoughts from others where no capable model has said which stretches are private.

Any narration may tell a thought, so it belongs to its narrator, or else only to the one whom it is about.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.dialogue.lexicon import THOUGHT_VERBS
from avatar.extractors.spans import acts
from avatar.schemas.story import Aside, Scene
from avatar.text.prose import words

LONGEST_TAG = 3  # words, as in "said Mr. Hale"
PUBLIC = "\0"

_SUBJECTS = re.compile(r"\b(?:(?P<male>he)|(?P<female>she))\b", re.IGNORECASE)
_TO_ONESELF = re.compile(r"\bto (?:him|her|my|it)self\b")


def private_narration(annotated: AnnotatedBook, scene: Scene) -> Iterator[Aside]:
    sentences = annotated.sentences_of(scene)
    owners = [_owner(annotated, scene, sentences, place) for place in range(len(sentences))]
    for owner, group in groupby(zip(owners, sentences, strict=True), lambda pair: pair[0]):
        if owner != PUBLIC:
            run = [sentence for _, sentence in group]
            yield Aside(start=run[0].start, end=run[-1].end, whose=owner, known_by=[owner] if owner else [])


def _owner(annotated: AnnotatedBook, scene: Scene, sentences: Sequence[Sentence], place: int) -> str | None:
    """None where it is in doubt, so that nobody is given the sentence."""
    sentence = sentences[place]
    person = annotated.cast[sentence.owner] if sentence.owner else None
    if sentence.spoken:
        is_thought = any(map(_tells_a_thought, _beside_its_turn(annotated.text, sentences, place)))
        return (person.name if person else None) if is_thought else PUBLIC
    beside = sentences[max(0, place - 1) : place + 2]
    is_tag = sentence.length <= LONGEST_TAG and any(each.spoken for each in beside)
    if is_tag and not _tells_a_thought(sentence):
        return PUBLIC
    if scene.narrator or not person:
        return scene.narrator
    actors = {each.character_id for each in annotated.mentions(sentence) if acts(annotated.text, each)}
    genders = {found.lastgroup for found in _SUBJECTS.finditer(sentence.text)}
    return person.name if actors <= {person.character_id} and genders <= {person.gender} else None


def _beside_its_turn(text: str, sentences: Sequence[Sentence], place: int) -> Iterator[Sentence]:
    """The narration on each side of a run of speech, within its paragraph."""
    for step in (-1, 1):
        at = place
        while 0 <= at + step < len(sentences):
            first, second = sorted((sentences[at], sentences[at + step]), key=lambda each: each.start)
            if "\n\n" in text[first.end : second.start]:
                break
            if not sentences[at := at + step].spoken:
                yield sentences[at]
                break


def _tells_a_thought(tag: Sentence) -> bool:
    return not THOUGHT_VERBS.isdisjoint(words(tag.text)) or bool(_TO_ONESELF.search(tag.text))
