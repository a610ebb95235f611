"""A character's work and home, which a novel shows far more often than it states."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import BaseModel

from avatar.extractors.judge import Judge
from avatar.extractors.notes.checks import tidy
from avatar.extractors.notes.entailment import Infer, suggests, support
from avatar.extractors.notes.knowledge import Knowledge
from avatar.extractors.notes.people import MARK, People
from avatar.extractors.notes.pseudonyms import Pseudonyms
from avatar.extractors.notes.topics import labels_of, topic_scores
from avatar.schemas.dialogue import Character
from avatar.schemas.model import Message, Request, Sentence
from avatar.schemas.notes import LEAST_SUPPORT, Note
from avatar.schemas.profile import Quality
from avatar.templates import render
from avatar.text.prose import stems

ASKED_AT = (10, 50, 250)  # notes that name the character
SHOWN = 4  # notes for each topic
CHECKED = 2  # of those, for each answer

# What a small model adds after the fact itself is mostly its reasons, which no one note bears out.
_REASONS = re.compile(r"(?<=\w)(?: \(|[,;] [a-z]+ \w+ \w+ \w+).*")


class Livelihood(BaseModel):
    work: Sentence
    home: Sentence


def infer_livelihood(judge: Judge, knowledge: Knowledge, me: Character) -> list[Quality]:
    """Asked early, and again later only while something is missing."""
    known = [
        (chapter, note)
        for chapter, notes in sorted(knowledge.learned(me.name).items())
        for note in notes
        if note.is_sure and me.name in note.people
    ]
    people, found = People(judge.annotated), dict[str | None, Quality]()
    for chapter in sorted({known[:count][-1][0] for count in ASKED_AT if known}):
        if len(found) < len(Livelihood.model_fields):
            notes = _most_telling(people, me, [note for learned, note in known if learned <= chapter])
            found = {each.name: each for each in _ask(judge, people, me, notes, chapter)} | found
    return list(found.values())


def _most_telling(people: People, me: Character, notes: Sequence[Note]) -> list[Note]:
    marked = map(people.marked_note, notes)
    scores = topic_scores(
        [MARK.sub(lambda m: "Ada" if m[1] == me.character_id else "Owen", t) for t in marked]
    )
    best = {int(at) for topic in Livelihood.model_fields for at in np.argsort(-scores[topic])[:SHOWN]}
    return [notes[at] for at in sorted(best)]


def _ask(
    judge: Judge, people: People, me: Character, notes: Sequence[Note], chapter: int
) -> Iterator[Quality]:
    pseudonyms = Pseudonyms(people, chapter)
    name, shown = pseudonyms.of(me.character_id), pseudonyms.hidden(notes)
    messages = [Message("system", render(__file__, "livelihood", name=name)), Message("user", shown)]
    [(_, answer)] = judge.model.fill_each([Request(messages, Livelihood, 100)])
    for topic, whole in ((topic, text) for topic, text in answer or () if text.startswith(name)):
        written = tidy(_REASONS.sub("", whole))
        text, terms = tidy(pseudonyms.restored(written)), {*stems(written)}
        lines = sorted(
            zip(shown.splitlines(), notes, strict=True), key=lambda e: -len(terms & {*stems(e[0])})
        )
        is_apt = labels_of([written.replace(name, "Ada")]) == [topic]
        cited = [
            note.evidence
            for line, note in lines[:CHECKED]
            if is_apt and _shows(judge.infer, line, written, topic)
        ]
        if cited and not judge.annotated.names.unmet(text, chapter):
            yield Quality(name=topic, description=text, from_chapter=chapter, evidence=cited)
        else:
            judge.dropped["a fact of their life that the notes do not bear out"] += 1


def _shows(infer: Infer, note: str, claim: str, topic: str) -> bool:
    """Doing a thing suggests a trade, but being in a house does not make it a home."""
    return suggests(infer, note, claim) if topic == "work" else support(infer, note, claim) >= LEAST_SUPPORT
