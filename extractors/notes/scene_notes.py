"""Turns readings into a row of checked notes for each scene."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, groupby
from typing import Literal, get_args

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.notes.checks import Checked, Checker
from avatar.extractors.notes.people import ids_in, masked
from avatar.extractors.spans import within
from avatar.schemas.notes import Note, Reading, SceneNotes, Topic
from avatar.schemas.story import Aside, Scene
from avatar.store.classifier import classifier
from avatar.text.prose import plain

LEAST_SCORE = 0.45  # of a label in examples/notes.toml
INWARD_PARAGRAPH = 0.3  # the share of a paragraph in thoughts, for all of it to be one

Kind = Literal["summary", "outcome", "fact"]


@dataclass(frozen=True)
class _Passage:
    notes: list[tuple[int, Note]]  # with the number of the scene
    thoughts: list[Aside]
    overhears: list[tuple[int, str]]


class NoteBook:
    """Remembers each reading that it has checked, so that saving often costs little."""

    def __init__(self, annotated: AnnotatedBook) -> None:
        self.annotated, self.checker = annotated, Checker(annotated)
        self.dropped = self.checker.dropped
        self._checked: dict[int, _Passage] = {}

    def rows(self, readings: Sequence[Reading]) -> list[SceneNotes]:
        notes, overhears, thoughts = defaultdict(list), defaultdict(list), []
        for reading in readings:
            if reading.start not in self._checked:
                self._checked[reading.start] = self._check(reading)
            passage = self._checked[reading.start]
            thoughts += passage.thoughts
            for number, note in passage.notes:
                notes[number].append(note)
            for number, name in passage.overhears:
                overhears[number].append(name)
        models = {
            sentence.scene: reading.model
            for reading in readings
            for sentence in within(self.annotated.sentences, reading.start, reading.end)
        }
        return [
            _row(scene, notes[scene.scene], overhears[scene.scene], thoughts, models[scene.scene])
            for scene in self.annotated.scenes
            if scene.scene in models
        ]

    def _check(self, reading: Reading) -> _Passage:
        written: list[tuple[Kind, str]] = [("summary", reading.summary), ("outcome", reading.outcome)]
        written += [("fact", text) for text in reading.facts]
        unique = {text: kind for kind, text in reversed(written)}
        passed = [
            (kind, checked)
            for text, kind in dict.fromkeys((text, unique[text]) for _, text in written)
            if (checked := self.checker.check(text, kind, reading))
        ]
        labels = _labels([masked(checked.marked) for _, checked in passed])
        self.dropped["speaks of the text, not the story"] += labels.count("commentary")
        notes = [
            (checked.sentences[0].scene, self._note(kind, checked, label))
            for (kind, checked), label in zip(passed, labels, strict=True)
            if label != "commentary"
        ]
        sentences = within(self.annotated.sentences, reading.start, reading.end)
        subjects = [checked.marked for kind, checked in passed if kind != "fact" and checked.marked[0] == "<"]
        listeners = [*self._ids(reading.overhears, reading), *(ids_in(each)[0] for each in subjects)]
        return _Passage(
            notes,
            [aside for key in self._ids(reading.thinks, reading) for aside in self._thoughts(sentences, key)],
            [found for key in listeners for found in self._listening(sentences, key)],
        )

    def _ids(self, names: Sequence[str], reading: Reading) -> list[str]:
        people = self.checker.people
        return ids_in(people.marked(", ".join(names), reading.chapter, people.around(reading)))

    def _note(self, kind: Kind, checked: Checked, label: str | None) -> Note:
        first, last = checked.sentences[0], checked.sentences[-1]
        is_lasting = (
            kind == "fact" and label in get_args(Topic) and _is_about_its_first_person(checked.marked)
        )
        return Note.model_validate(
            {
                "kind": kind,
                "topic": label if is_lasting else None,
                "text": checked.text,
                "people": [self.annotated.cast[key].name for key in ids_in(checked.marked)],
                "support": checked.support,
                "anchor": checked.anchor,
                "evidence": self.annotated.evidence(first.chapter, first.start, last.end),
            }
        )

    def _listening(self, sentences: Sequence[Sentence], key: str) -> list[tuple[int, str]]:
        """Someone overhears if the narration shows them by, while others talk and they do not."""
        speakers = {each.owner for each in sentences if each.spoken}
        shown = [each for each in sentences if not each.spoken and each.owner == key and key in each.named]
        is_by = shown and key not in speakers and len(speakers - {None}) > 1
        return [(shown[0].scene, self.annotated.cast[key].name)] if is_by else []

    def _thoughts(self, sentences: Sequence[Sentence], key: str) -> Iterator[Aside]:
        """The narration of what someone thinks and feels, as against what others could see them do."""
        own = [each for each in sentences if not each.spoken and each.owner == key and each.length > 4]
        model = classifier(__file__, "notes")
        scores = model.table([self.annotated.names.masked(plain(each.text), "Ada") for each in own])
        is_inward = scores[:, model.labels.index("thought")] >= LEAST_SCORE
        inward = list(compress(own, is_inward))
        text, whose = self.annotated.text, self.annotated.cast[key].name
        for _, group in groupby(sentences, lambda each: text.rfind("\n", 0, each.start)):
            paragraph = list(group)
            found = [each for each in inward if each in paragraph]
            share = sum(each.length for each in found) / sum(each.length for each in paragraph)
            if share >= INWARD_PARAGRAPH and not any(each.spoken for each in paragraph):
                yield Aside(start=paragraph[0].start, end=paragraph[-1].end, whose=whose)
            else:
                yield from (Aside(start=each.start, end=each.end, whose=whose) for each in found)


def _labels(texts: list[str]) -> list[str | None]:
    """A sentence that tells both age and looks scores half for each, so the topics count together."""
    if not texts:
        return []
    model, found = classifier(__file__, "notes"), list[str | None]()
    for row in model.table(texts):
        scores = dict(zip(model.labels, row, strict=True))
        topics = {topic: max(0, scores.pop(topic)) for topic in get_args(Topic)}
        scores[max(topics, key=topics.__getitem__)] = sum(topics.values())
        best = max(scores, key=scores.__getitem__)
        found.append(best if scores[best] >= LEAST_SCORE else None)
    return found


def _is_about_its_first_person(marked: str) -> bool:
    """Not so in "Ada's brother is a clerk", or where the sentence opens with somebody else."""
    before, _, after = marked.partition(">")
    return bool(after) and len(before.split()) <= 2 and not after.startswith("'s")


def _row(
    scene: Scene, notes: list[Note], overhears: list[str], thoughts: list[Aside], model: str
) -> SceneNotes:
    listeners = sorted(set(overhears) - set(scene.present))
    return SceneNotes(
        chapter=scene.chapter,
        start=scene.start,
        end=scene.end,
        scene=scene.scene,
        summary=" ".join(note.text for note in notes if note.kind != "fact"),
        present=sorted({*scene.present, *listeners}),
        overhears=listeners,
        notes=notes,
        private=[*scene.private, *(each for each in thoughts if scene.start <= each.start < scene.end)],
        model=model,
    )


def amended_scenes(annotated: AnnotatedBook, rows: Sequence[SceneNotes]) -> list[Scene]:
    by_scene = {row.scene: row for row in rows}
    return [by_scene[s.scene].amended(s) if s.scene in by_scene else s for s in annotated.scenes]
