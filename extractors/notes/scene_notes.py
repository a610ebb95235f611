"""Turns readings into a row of checked notes for each scene."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.notes.checks import Checked, Checker
from avatar.extractors.notes.entailment import Infer
from avatar.extractors.notes.people import ids_in, masked
from avatar.extractors.notes.privacy import drawn_on, find_thoughts
from avatar.extractors.notes.topics import labels_of
from avatar.extractors.spans import within
from avatar.schemas.notes import TOPICS, Note, Reading, SceneNotes
from avatar.schemas.record import Span
from avatar.schemas.story import Aside, Scene

Kind = Literal["summary", "outcome", "fact"]


@dataclass(frozen=True)
class _Passage:
    notes: list[tuple[int, Note]]  # with the number of the scene
    thoughts: list[Aside]
    overhears: list[tuple[int, str]]


class NoteBook:
    """Remembers each reading that it has checked, so that saving often costs little."""

    def __init__(self, annotated: AnnotatedBook, infer: Infer) -> None:
        self.annotated, self.checker = annotated, Checker(annotated, infer)
        self.dropped = self.checker.dropped
        self._checked: dict[int, _Passage] = {}

    def add(self, reading: Reading) -> None:
        if reading.start not in self._checked:
            self._checked[reading.start] = self._check(reading)

    def rows(self, readings: Sequence[Reading]) -> list[SceneNotes]:
        notes, overhears, thoughts = defaultdict(list), defaultdict(list), []
        for reading in readings:
            self.add(reading)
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
        labels = labels_of([masked(checked.marked) for _, checked in passed])
        self.dropped["speaks of the text, not the story"] += labels.count("commentary")
        sentences = within(self.annotated.sentences, reading.start, reading.end)
        thoughts = list(find_thoughts(self.annotated, sentences, self._ids(reading.thinks, reading)))
        scenes = {each.scene for each in sentences}
        asides = [
            *thoughts,
            *(each for number in sorted(scenes) for each in self.annotated.scenes[number].private),
        ]
        notes = [
            (checked.sentences[0].scene, self._note(kind, checked, label, asides, reading))
            for (kind, checked), label in zip(passed, labels, strict=True)
            if label != "commentary"
        ]
        subjects = [checked.marked for kind, checked in passed if kind != "fact" and checked.marked[0] == "<"]
        listeners = [*self._ids(reading.overhears, reading), *(ids_in(each)[0] for each in subjects)]
        return _Passage(
            notes, thoughts, [found for key in listeners for found in self._listening(sentences, key)]
        )

    def _ids(self, names: Sequence[str], reading: Reading) -> list[str]:
        people = self.checker.people
        return ids_in(people.marked_on(", ".join(names), reading))

    def _note(
        self, kind: Kind, checked: Checked, label: str | None, asides: Sequence[Aside], passage: Span
    ) -> Note:
        first, last = checked.sentences[0], checked.sentences[-1]
        people = [self.annotated.cast[key].name for key in ids_in(checked.marked)]
        is_lasting = kind == "fact" and label in TOPICS and _is_about_its_first_person(checked.marked)
        return Note.model_validate(
            {
                "kind": kind,
                "topic": label if is_lasting else None,
                "text": checked.text,
                "people": people,
                "support": checked.support,
                "evidence": self.annotated.evidence(first.chapter, first.start, last.end),
                "private": drawn_on(asides, passage, checked.anchors, [] if kind == "fact" else people),
            }
        )

    def _listening(self, sentences: Sequence[Sentence], key: str) -> list[tuple[int, str]]:
        """Someone overhears if the narration shows them by, while others talk and they do not."""
        speakers = {each.owner for each in sentences if each.spoken}
        shown = [each for each in sentences if not each.spoken and each.owner == key and key in each.named]
        is_by = shown and key not in speakers and len(speakers - {None}) > 1
        return [(shown[0].scene, self.annotated.cast[key].name)] if is_by else []


def _is_about_its_first_person(marked: str) -> bool:
    """Not so in "Ada's brother is a clerk", or where the sentence opens with somebody else."""
    before, _, after = marked.partition(">")
    return bool(after) and len(before.split()) <= 2 and not after.startswith("'s")


def _row(
    scene: Scene, notes: list[Note], overhears: list[str], thoughts: list[Aside], model: str
) -> SceneNotes:
    listeners = sorted(set(overhears) - {*scene.present, *scene.absent})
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
