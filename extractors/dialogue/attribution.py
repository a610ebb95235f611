"""Gives each turn a speaker and addressees."""

from dataclasses import dataclass

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.references import NOBODY
from avatar.extractors.dialogue.story import Story
from avatar.extractors.dialogue.tokens import NARRATION
from avatar.extractors.dialogue.turns import Finder


@dataclass(frozen=True)
class Attribution:
    speaker: Person | None
    addressees: list[Person]
    confidence: float
    method: str


def attribute(story: Story) -> list[Attribution]:
    finder = Finder([r for r in story.references if story.tokens.quote[r.first] == NARRATION])
    said: list[int] = []
    results = []
    for turn in story.turns:
        tag = turn.tag
        called = [call.person for call in turn.calls if call.person != NOBODY]
        near = [r.person for r in reversed(finder.within(turn.first - 600, turn.first)) if r.person != NOBODY]
        if tag and tag.subject.person != NOBODY and tag.subject.kind != "description":
            speaker, confidence, method = tag.subject.person, 0.95, "named tag"
        else:
            order = [*said[-2:-1], *reversed(said[-8:-2]), *near, *said[-1:]]
            gender = tag.subject.gender if tag else "unknown"
            fitting = [
                p
                for p in order
                if p != NOBODY and p not in called and story.people[p].named
                if not lex.clash(gender, story.people[p].gender)
                and not (tag and story.people[p] in story.narrators[:99])
            ]
            fitting.sort(key=lambda p: said[-1:] == [p])
            speaker, confidence = (fitting[0], 0.7) if fitting else (NOBODY, 0.0)
            method = "pronoun tag" if tag else "context"
        others = called or [p for p in reversed(said[-3:]) if p not in (speaker, NOBODY)]
        said.append(speaker)
        person = story.people[speaker] if speaker != NOBODY else None
        results.append(Attribution(person, [story.people[p] for p in others[:1]], confidence, method))
    return results
