"""The knowledge graph: people, places, relations and events, each with the chapters in which it holds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Literal

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.arc.events import event, learners
from avatar.extractors.spans import around
from avatar.schemas.profile import Profile, Stance
from avatar.schemas.story import Evidence, Fact, Learning

_NAME = re.compile(
    r"(?:\b(?P<at>at|in|into|near|reached|from|to) )?(?P<name>[A-Z][a-zé]+(?: [A-Z][a-zé]+){0,2})\b(?!['’])"
)
_AT_PLACE = ("at", "in", "into", "near", "reached")


def make_graph(annotated: AnnotatedBook, written: Sequence[Fact], profiles: Sequence[Profile]) -> list[Fact]:
    """`written` holds events made earlier; those that a model told or picked are kept."""
    kept = {fact.subject: fact for fact in written if fact.relation == "happened"}
    events = (kept.get(f"scene {scene.scene}") or event(annotated, scene) for scene in annotated.scenes)
    relations = (fact for profile in profiles for fact in _relations(annotated, profile))
    facts = [*_people(annotated), *_places(annotated), *relations, *filter(None, events)]
    return sorted(facts, key=lambda fact: fact.from_chapter)


def _people(annotated: AnnotatedBook) -> Iterator[Fact]:
    naming: dict[str, list[Sentence]] = {}
    for sentence in annotated.sentences:
        for key in {*sentence.named, *([sentence.owner] if sentence.owner else [])}:
            naming.setdefault(key, []).append(sentence)
    for key, character in annotated.cast.items():
        if key in naming:
            yield _entity(annotated, "person", character.name, naming[key])


def _places(annotated: AnnotatedBook) -> Iterator[Fact]:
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
            yield _entity(annotated, "place", name, sentences)


def _entity(
    annotated: AnnotatedBook, kind: Literal["person", "place"], name: str, naming: Sequence[Sentence]
) -> Fact:
    """Known to each character from the first scene of theirs in which it is named."""
    scenes = dict.fromkeys(sentence.scene for sentence in naming)
    heard = sorted(
        (each for number in scenes for each in learners(annotated, annotated.scenes[number])),
        key=lambda each: each.chapter,
    )
    first: dict[str, Learning] = {}
    for each in heard:
        first.setdefault(each.name, each)
    return _fact(
        kind, (name, "is a", kind), naming[0].chapter, None, list(first.values()), [naming[0].evidence]
    )


def _relations(annotated: AnnotatedBook, profile: Profile) -> Iterator[Fact]:
    """A fact for each run of chapters in which a tie or an attitude stays the same."""
    me = annotated.cast[profile.character_id].name
    histories: dict[str, dict[int, Stance]] = {}
    for snapshot in profile.snapshots:
        for each in snapshot.relationships:
            histories.setdefault(each.character_id, {})[each.from_chapter] = each
    for key, history in histories.items():
        other = annotated.cast[key].name
        for part in ("kind", "attitude"):
            runs = [(word, next(run)) for word, run in groupby(history.values(), attrgetter(part))]
            ends = [stance.from_chapter for _, stance in runs[1:]]
            for (word, stance), until in zip(runs, [*ends, None], strict=True):
                if word:
                    # A tie is known to both; a feeling only to the one who has it.
                    triple, knowers = (
                        ((other, f"is {word} of", me), [me, other])
                        if part == "kind"
                        else ((me, word, other), [me])
                    )
                    learned = [
                        Learning(name=name, chapter=stance.from_chapter, how="saw", witnesses=knowers)
                        for name in knowers
                    ]
                    yield _fact("relation", triple, stance.from_chapter, until, learned, stance.evidence)


def _fact(
    kind: Literal["person", "place", "relation"],
    triple: tuple[str, str, str],
    chapter: int,
    until: int | None,
    learned: list[Learning],
    evidence: list[Evidence],
) -> Fact:
    return Fact(
        kind=kind,
        subject=triple[0],
        relation=triple[1],
        object=triple[2],
        from_chapter=chapter,
        until_chapter=until,
        known_by=[each.name for each in learned if each.chapter <= chapter],
        learned=learned,
        evidence=evidence,
    )
