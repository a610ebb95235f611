"""The facts table: people, places, things, ties and events, each with the chapters in which it holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.reading.notes import CastNames, learnings
from avatar.schemas.notes import SceneNotes
from avatar.schemas.reading import Reading
from avatar.schemas.record import Span
from avatar.schemas.story import Fact, Learning


def make_graph(annotated: AnnotatedBook, reading: Reading, rows: Sequence[SceneNotes]) -> list[Fact]:
    cast = CastNames(annotated.dialogue.characters)
    events = [
        _fact(annotated, "event", (f"scene {row.scene}", "happened", note.text), note.evidence, note.learned)
        for row in rows
        for note in row.notes
        if note.kind == "event"
    ]
    facts = [
        *_people(annotated),
        *_entities(annotated, reading, cast),
        *_ties(annotated, reading, cast),
        *_disguises(annotated, reading, cast),
        *events,
    ]
    return sorted(facts, key=lambda fact: fact.from_chapter)


def _people(annotated: AnnotatedBook) -> Iterator[Fact]:
    """Known to each character from the first scene in which they hear or see the name."""
    first: dict[str, Span] = {}
    heard: dict[str, dict[str, Learning]] = defaultdict(dict)
    for mention in annotated.dialogue.mentions:
        scene, known = annotated.scene_at(mention), heard[mention.character_id]
        first.setdefault(mention.character_id, mention)
        is_there = annotated.cast[mention.character_id].name in scene.present
        new = [name for name in scene.present if name not in known]
        new = [name for name in new if is_there or not scene.hides(mention.start, mention.end, name)]
        known |= {each.name: each for each in learnings(new, scene)}
    for key, span in first.items():
        triple = (annotated.cast[key].name, "is a", "person")
        yield _fact(annotated, "person", triple, span, [*heard[key].values()])


def _entities(annotated: AnnotatedBook, reading: Reading, cast: CastNames) -> list[Fact]:
    """That each place and thing is one, and the line that describes anybody or anything, until the next."""
    knowers: dict[str, dict[str, Learning]] = defaultdict(dict)
    for read in reading.in_order:
        for note in read.notes:
            learned = learnings(cast.all(note.known_by, read.chapter), annotated.scene_at(note.quote))
            for key, each in product(note.about, learned):
                knowers[key].setdefault(each.name, each)
    facts: list[Fact] = []
    latest: dict[str, int] = {}
    names: dict[str, str] = {}
    for read in reading.in_order:
        masks = {each.id for each in read.unmaskings}
        for entity in sorted(read.cast, key=lambda each: each.id not in masks):  # their own line comes last
            kind = "person" if entity.is_person else entity.kind
            if not entity.is_person and entity.id not in names:
                triple = names.setdefault(entity.id, entity.name), "is a", kind
                facts.append(_fact(annotated, kind, triple, entity.quote, [*knowers[entity.id].values()]))
            name = cast.one(entity.id, read.chapter) if entity.is_person else names[entity.id]
            if name and entity.about:
                if name in latest:
                    at = latest[name]
                    facts[at] = facts[at].model_copy(update={"until_chapter": read.chapter})
                latest[name] = len(facts)
                facts.append(_fact(annotated, kind, (name, "is", entity.about), entity.quote, []))
    return facts


def _disguises(annotated: AnnotatedBook, reading: Reading, cast: CastNames) -> Iterator[Fact]:
    """Known to those who see the unmasking, and to those who then know a note about both."""
    for read in reading.in_order:
        for unmasking in read.unmaskings:
            keys, span = {unmasking.id, unmasking.is_really}, unmasking.quote
            scene = annotated.scene_at(span)
            pair = cast.all([unmasking.id, unmasking.is_really], read.chapter - 1)
            if len(pair) == 2:
                seen = [name for name in scene.present if not scene.hides(span.start, span.end, name)]
                learned = learnings(list(dict.fromkeys([*pair, *seen])), scene)
                later = (note for each in reading.in_order[read.chapter - 1 :] for note in each.notes)
                for note in (each for each in later if keys <= {*each.about}):
                    known = {each.name for each in learned}
                    new = [name for name in cast.all(note.known_by, note.quote.chapter) if name not in known]
                    learned += learnings(new, annotated.scene_at(note.quote))
                yield _fact(annotated, "relation", (pair[0], "alias", pair[1]), span, learned)


def _ties(annotated: AnnotatedBook, reading: Reading, cast: CastNames) -> list[Fact]:
    """A row each way. Both of the two know of a tie, and whoever is by, unless it is a secret."""
    ended: list[Fact] = []
    holding: dict[tuple[str, str, str], Fact] = {}
    for read in reading.in_order:
        for tie in read.ties:
            scene = annotated.scene_at(tie.quote)
            for one, other in product(cast.all(tie.people, read.chapter), cast.all(tie.of, read.chapter)):
                only = tie.known_only_to
                knowers = cast.all(only, read.chapter) if only else [one, other, *scene.present]
                learned = learnings(list(dict.fromkeys(knowers)), scene)
                both_ways = [(one, tie.are.strip().lower(), other), (other, tie.who_are.strip().lower(), one)]
                for triple in (each for each in both_ways if each[1] and one != other):
                    if old := holding.get(triple):
                        known = {each.name for each in old.learned}
                        more = [each for each in learned if each.name not in known]
                        holding[triple] = old.model_copy(update={"learned": [*old.learned, *more]})
                    if old and tie.ends:
                        ended.append(holding.pop(triple).model_copy(update={"until_chapter": read.chapter}))
                    elif not (old or tie.ends):
                        holding[triple] = _fact(annotated, "relation", triple, tie.quote, learned)
    return [*ended, *holding.values()]


def _fact(
    annotated: AnnotatedBook, kind: Any, triple: tuple[str, str, str], span: Span, learned: list[Learning]
) -> Fact:
    return Fact(
        kind=kind,
        subject=triple[0],
        relation=triple[1],
        object=triple[2],
        from_chapter=span.chapter,
        known_by=[each.name for each in learned if each.chapter <= span.chapter],
        learned=learned,
        evidence=[annotated.evidence(span)],
    )
