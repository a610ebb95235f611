"""What a character does again and again: in the model's notes, and by count in the narration."""

import math
import re
from collections.abc import Iterator
from itertools import groupby, islice

import numpy as np
from pydantic import BaseModel

from avatar.extractors.annotated_book import Sentence
from avatar.extractors.judge import Judge
from avatar.extractors.notes.checks import tidy
from avatar.extractors.notes.entailment import Infer, suggests, support
from avatar.extractors.notes.knowledge import Knowledge
from avatar.extractors.profile.labels import labels
from avatar.extractors.profile.subject import Subject
from avatar.schemas import model as llm
from avatar.schemas.notes import Note
from avatar.schemas.profile import Quality
from avatar.templates import render
from avatar.text.prose import any_of, plain

COUNTED = 5
NOTED = 4
REACH = 130  # characters
LEAST_LIKENESS = 0.62  # of two notes, without their names
SCENES = 3  # that show a noted habit
MOST_EVIDENCE = 4
LEAST_SHOWN = 0.9  # high, since a claim about "somebody" is easily entailed

_NEW_SUBJECT = re.compile(r"[;:]|\b(?:who|whose|whom|which|that|while|they|people|there|and I)\b")
_DENIAL = any_of("not, never, no, than, without")


class Habit(BaseModel):
    habit: llm.Sentence


def noted_habits(subject: Subject, knowledge: Knowledge, judge: Judge) -> list[Quality]:
    """Like deeds from different chapters, which the model puts in one sentence."""
    groups = list(_like_deeds(subject, knowledge))[:NOTED]
    names = [subject.annotated.name(subject.id, group[-1].evidence.chapter) for group in groups]
    requests = [
        llm.Request([llm.Message("user", render(__file__, "habit", name=name, notes=group))], Habit, 60)
        for name, group in zip(names, groups, strict=True)
    ]
    habits = []
    for number, answer in sorted(judge.model.fill_each(requests), key=lambda each: each[0]):
        text, group = tidy(answer.habit if answer else ""), groups[number]
        chapter = group[-1].evidence.chapter
        shown = [n.evidence for n in group if text and suggests(judge.infer, n.text, text)]
        is_theirs = text.startswith(f"{names[number]} ") or names[number] not in text
        if len(shown) < 2 or not is_theirs or subject.annotated.names.unmet(text, chapter):
            judge.dropped["a habit that two scenes do not show"] += 1
        else:
            habits.append(Quality(name=None, description=text, from_chapter=chapter, evidence=shown))
    return habits


def _like_deeds(subject: Subject, knowledge: Knowledge) -> Iterator[list[Note]]:
    """The commonest first. Each group is the earliest of its kind, so that the habit is known early."""
    name = subject.character.name
    notes = [
        n for row in knowledge.rows for n in row.notes if n.is_sure and n.people[:1] == [name] and not n.topic
    ]
    if len(notes) < SCENES:
        return
    vectors = subject.embed([subject.annotated.names.masked(note.text, "someone") for note in notes])
    alike = vectors @ vectors.T >= LEAST_LIKENESS
    chapters = np.array([note.evidence.chapter for note in notes])
    while (spreads := [len(set(chapters[row])) for row in alike]) and max(spreads) >= SCENES:
        members = np.flatnonzero(alike[int(np.argmax(spreads))])
        firsts = {chapters[each]: notes[each] for each in members[::-1]}
        yield [firsts[chapter] for chapter in sorted(firsts)[:SCENES]]
        alike[members], alike[:, members] = False, False


def counted_habits(subject: Subject, infer: Infer | None) -> list[Quality]:
    """Each holds from the second scene that shows it."""
    return list(islice(_borne_out(subject, infer), COUNTED))


def _borne_out(subject: Subject, infer: Infer | None) -> Iterator[Quality]:
    """A cue word only proposes a passage: a book may be fetched and never read."""
    for name, passages in _repeated(subject, [each for each in subject.told if each.length <= 60]):
        claim = f"Somebody {name}."
        showing = (p for p in passages if not infer or support(infer, plain(p.text), claim) >= LEAST_SHOWN)
        by_scene = [next(run) for _, run in islice(groupby(showing, lambda each: each.scene), MOST_EVIDENCE)]
        if len(by_scene) >= 2:
            yield Quality(
                name=name,
                description=f"{subject.name(by_scene[:2])} often {name}.",
                from_chapter=by_scene[1].chapter,
                evidence=[each.evidence for each in by_scene],
            )


def _is_own_deed(cues: re.Pattern[str], sentence: Sentence) -> bool:
    """A cue in a later clause is more often someone else's doing, and a denied one is nobody's."""
    found = cues.search(sentence.text)
    if not found:
        return False
    before = sentence.text[: found.start()]
    return len(before) < REACH and not _NEW_SUBJECT.search(before) and not _DENIAL.search(before[-25:])


def _repeated(subject: Subject, told: list[Sentence]) -> list[tuple[str, list[Sentence]]]:
    """The listed habits seen in several scenes, and more than in other people; most marked first."""
    others = [each for each in subject.annotated.sentences if not each.spoken and each.owner != subject.id]
    their = {"female": "her", "male": "his"}.get(subject.character.gender, "their")
    found = []
    for label in labels("habits"):
        passages = [each for each in told if _is_own_deed(label.cues, each)]
        scenes = len({passage.scene for passage in passages})
        if scenes >= (2 if len(told) < 200 else 3):
            elsewhere = sum(bool(label.cues.search(each.text)) for each in others)
            lift = (len(passages) / len(told)) / ((elsewhere + 1) / max(len(others), 1))
            if lift > 1.2:
                found.append(
                    (math.log(min(lift, 8)) * math.sqrt(scenes), label.name.format(their=their), passages)
                )
    return [(name, passages) for _, name, passages in sorted(found, key=lambda entry: -entry[0])]
