"""The knowledge graph: people, places, relations and events, each with the chapters in which it holds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.spans import around
from avatar.schemas.notes import SceneNotes
from avatar.schemas.story import Evidence, Fact, Learning, Scene

_NAME = re.compile(
    r"(?:\b(?P<at>at|in|into|near|reached|from|to) )?(?P<name>[A-Z][a-zé]+(?: [A-Z][a-zé]+){0,2})\b(?!['’])"
)
_AT_PLACE = ("at", "in", "into", "near", "reached")

Learners = Sequence[list[Learning]]  # for each scene


def make_graph(
    annotated: AnnotatedBook, scenes: Sequence[Scene], rows: Sequence[SceneNotes], ties: Sequence[Fact]
) -> list[Fact]:
    """`scenes` are amended by the notes in `rows`."""
    learners = [_learners(scenes, scene) for scene in scenes]
    events = [
        _fact("event", (f"scene {row.scene}", "happened", note.text), row.chapter, knowers, [note.evidence])
        for row in rows
        for note in row.notes
        if note.kind != "fact" and note.is_sure
        for knowers in [[each for each in learners[row.scene] if note.is_known(scenes[row.scene], each.name)]]
    ]
    facts = [*_people(annotated, learners), *_places(annotated, learners), *ties, *events]
    return sorted(facts, key=lambda fact: fact.from_chapter)


def _learners(scenes: Sequence[Scene], scene: Scene) -> list[Learning]:
    """Who comes to know of a scene, and who is by when they do."""
    saw = [
        Learning(name=name, chapter=scene.chapter, how="saw", witnesses=scene.present)
        for name in scene.present
    ]
    told = [
        Learning(
            name=telling.listener,
            chapter=telling.chapter,
            how="told",
            witnesses=sorted({telling.teller, telling.listener, *scenes[telling.scene].present}),
        )
        for telling in scene.told
    ]
    return saw + told


def _people(annotated: AnnotatedBook, learners: Learners) -> Iterator[Fact]:
    naming: dict[str, list[Sentence]] = {}
    for sentence in annotated.sentences:
        for key in {*sentence.named, *([sentence.owner] if sentence.owner else [])}:
            naming.setdefault(key, []).append(sentence)
    for key, character in annotated.cast.items():
        if key in naming:
            yield _entity(learners, "person", character.name, naming[key])


def _places(annotated: AnnotatedBook, learners: Learners) -> Iterator[Fact]:
    """Names that are nobody's, and that mostly follow "at" or "in"."""
    naming: dict[str, list[Sentence]] = {}
    located: Counter[str] = Counter()
    for sentence in annotated.sentences:
        for found in _NAME.finditer(annotated.text, sentence.start, sentence.end):
            name = found["name"]
            is_name = " " in name or annotated.names.is_name(name)
            if is_name and not around(annotated.dialogue.mentions, found.end() - 1):
                naming.setdefault(name, []).append(sentence)
                located[name] += found["at"] in _AT_PLACE
    for name, sentences in naming.items():
        if located[name] >= max(2, len(sentences) / 5):
            yield _entity(learners, "place", name, sentences)


def _entity(
    learners: Learners, kind: Literal["person", "place"], name: str, naming: Sequence[Sentence]
) -> Fact:
    """Known to each character from the first scene of theirs in which it is named."""
    scenes = dict.fromkeys(sentence.scene for sentence in naming)
    heard = sorted(
        (each for number in scenes for each in learners[number]),
        key=lambda each: each.chapter,
    )
    first: dict[str, Learning] = {}
    for each in heard:
        first.setdefault(each.name, each)
    return _fact(kind, (name, "is a", kind), naming[0].chapter, list(first.values()), [naming[0].evidence])


def _fact(
    kind: Literal["person", "place", "event"],
    triple: tuple[str, str, str],
    chapter: int,
    learned: list[Learning],
    evidence: list[Evidence],
) -> Fact:
    return Fact(
        kind=kind,
        subject=triple[0],
        relation=triple[1],
        object=triple[2],
        from_chapter=chapter,
        known_by=[each.name for each in learned if each.chapter <= chapter],
        learned=learned,
        evidence=evidence,
    )
