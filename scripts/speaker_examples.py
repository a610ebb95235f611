"""Makes training examples from a labelled novel: as written, and retold so that it is harder."""

import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pdnc import Label, identify_people, label_turns, read_novel

from avatar.extractors.dialogue.candidates import SLOTS, Floats, Table
from avatar.extractors.dialogue.features import describe_turns
from avatar.extractors.dialogue.parsed_book import ParsedBook, read_story
from avatar.extractors.dialogue.pronouns import guess_people
from avatar.extractors.dialogue.references import NOBODY, Reference
from avatar.extractors.dialogue.speaker_vocabulary import SpeakerVocabulary, from_tags
from avatar.extractors.dialogue.tokens import EDGE, NARRATION
from avatar.extractors.dialogue.turns import SpeechTurn

DROPPED, BLURRED = 0.3, 0.25  # shares of the tags that a retelling leaves out, or turns into "he" or "she"


@dataclass
class Example:
    """A turn whose speaker is no candidate has only the last slot of `speaks` set."""

    table: Table
    habits: SpeakerVocabulary
    speaks: NDArray[np.bool_]
    hears: Floats


def make_examples(folder: Path) -> list[Example]:
    """The novel as written; with fewer tags; and told by its lead, since few of the novels are."""
    book = read_novel(folder)
    story = read_story(book)
    labels = label_turns(folder, story)
    identities = identify_people(folder, story, labels)
    chance = random.Random(folder.name)
    examples = [_example(story, labels, identities)]
    _weaken_tags(story, chance)
    examples.append(_example(story, labels, identities))
    story = read_story(book)
    _tell_in_first_person(story, labels, identities)
    _weaken_tags(story, chance)
    return [*examples, _example(story, labels, identities)]


def _example(story: ParsedBook, labels: dict[int, Label], identities: list[set[str]]) -> Example:
    table = describe_turns(story)
    speaks = np.zeros((len(story.turns), SLOTS + 1), bool)
    hears = np.zeros((len(story.turns), SLOTS), np.float32)
    stand_ins = _stand_ins(story, labels, identities)
    for at, label in labels.items():
        chapter = story.tokens.chapter(story.turns[at].first)
        for person, slot in table.slots[at].items():
            speaks[at, slot] = (
                label.speaker in identities[person] or (chapter, person, label.speaker) in stand_ins
            )
            hears[at, slot] = bool(label.addressees & identities[person])
        speaks[at, SLOTS] = not speaks[at].any()
    habits = SpeakerVocabulary(story, table)
    habits.note(*from_tags(table))
    return Example(table, habits, speaks, hears)


def _stand_ins(
    story: ParsedBook, labels: dict[int, Label], identities: list[set[str]]
) -> set[tuple[int, int, str]]:
    """In a chapter that never names someone, "the stranger" is the right answer for their lines."""
    chapter = story.tokens.chapter
    named = {
        (chapter(each.first), main)
        for each in story.references
        if each.person != NOBODY and story.people[each.person].named
        if story.tokens.quote[each.first] == NARRATION or each.role in ("address", "self")
        for main in identities[each.person]
    }
    tags = ((story.turns[at].tag, label) for at, label in labels.items())
    return {
        (chapter(tag.subject.first), tag.subject.person, label.speaker)
        for tag, label in tags
        if tag and tag.place != "loose" and tag.subject.kind == "description"
        if (chapter(tag.subject.first), label.speaker) not in named
    }


def _weaken_tags(story: ParsedBook, chance: random.Random) -> None:
    gone: set[Reference] = set()
    for turn in story.turns:
        if len(turn.tags) != 1 or turn.tags[0].place != "after":
            continue
        subject, draw = turn.tags[0].subject, chance.random()
        if draw < DROPPED:
            gone.update(_drop_tag(story, turn))
        elif draw < DROPPED + BLURRED and subject.kind == "name" and subject.gender != "unknown":
            subject.kind, subject.person, subject.options = "pronoun", NOBODY, ()
    story.references = [reference for reference in story.references if reference not in gone]


def _drop_tag(story: ParsedBook, turn: SpeechTurn) -> list[Reference]:
    """Only a tag of a few words, which leaves nothing behind."""
    subject, lower = turn.tags[0].subject, story.tokens.lower
    first = max(
        at for at in range(subject.first - 12, subject.first) if lower[at] == EDGE or at == subject.first - 12
    )
    stop = lower.index(EDGE, subject.first)
    if stop - first > subject.stop - subject.first + 4:
        return []
    lower[first:stop] = [EDGE] * (stop - first)
    turn.tags = []
    return [subject]


def _tell_in_first_person(story: ParsedBook, labels: dict[int, Label], identities: list[set[str]]) -> None:
    if any(story.narrators):
        return
    lead = Counter(
        r.person for r in story.references if r.kind == "name" and r.role == "subject"
    ).most_common(1)[0][0]
    tagged = {
        tag.subject: labels[at] for at, turn in enumerate(story.turns) if at in labels for tag in turn.tags
    }
    for reference, guess in guess_people(story).items():
        known = reference in tagged and reference.kind != "name"
        if tagged[reference].speaker in identities[lead] if known else guess.get(lead, 0) > 0.5:
            reference.kind, reference.gender = "narrator", "unknown"
            reference.person, reference.options = lead, (lead,)
    story.narrators = [story.people[lead]] * len(story.narrators)
