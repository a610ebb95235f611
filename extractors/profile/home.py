"""Finds a character's home in the book's own words, since notes on a busy scene seldom keep it."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.judge import Judge
from avatar.extractors.notes.knowledge import Knowledge
from avatar.extractors.notes.people import People
from avatar.extractors.notes.pseudonyms import Pseudonyms
from avatar.schemas.dialogue import Character
from avatar.schemas.model import Question
from avatar.schemas.profile import Quality
from avatar.templates import render

REACH = 3  # sentences before the place, in which the character must come up
MOST_TRIED = 15
LEAST_SUPPORT = 0.3
LEAST_ODDS = 0.9

# Only to find sentences worth a model's time.
_DWELLING = re.compile(r"\b(?:liv(?:e[sd]?|ing)|resid\w+|lodg\w+|dwel\w+|inhabit\w+|home|house|rooms)\b")


def find_home(judge: Judge, knowledge: Knowledge, me: Character) -> list[Quality]:
    """The first that both the entailment model and the language model accept; either alone often errs."""
    annotated, people = judge.annotated, People(judge.annotated)
    places = [fact.subject for fact in knowledge.facts if fact.kind == "place"]
    for place, run in islice(_candidates(annotated, me, places), MOST_TRIED):
        chapter, pseudonyms = run[0].chapter, Pseudonyms(people, run[0].chapter)
        name = pseudonyms.of(me.character_id)
        shown = pseudonyms.hide(" ".join(map(annotated.show, run)), {me.character_id})
        if judge.infer(shown, f"{name} lives at {place}.").entailment >= LEAST_SUPPORT:
            asked = Question(render(__file__, "home", passage=shown, name=name, place=place), ("Yes", "No"))
            if judge.odds([asked])[0][0] >= LEAST_ODDS:
                where = max((f"at {place}", f"in {place}"), key=annotated.text.count)
                text = f"{annotated.names.of(me, chapter)} lives {where}."
                evidence = [annotated.evidence(chapter, run[0].start, run[-1].end)]
                return [Quality(name="home", description=text, from_chapter=chapter, evidence=evidence)]
    return []


def _candidates(
    annotated: AnnotatedBook, me: Character, places: Sequence[str]
) -> Iterator[tuple[str, list[Sentence]]]:
    """A place, and the sentences that lead from the character to it."""
    longest_first = sorted(places, key=len, reverse=True)
    named = re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})\b")
    for number, last in enumerate(annotated.sentences):
        if _DWELLING.search(last.text) and (found := dict.fromkeys(named.findall(last.text))):
            near = annotated.sentences[max(0, number - REACH) : number + 1]
            near = [each for each in near if each.scene == last.scene]
            if run := list(dropwhile(lambda each: me.character_id not in (each.owner, *each.named), near)):
                yield from ((place, run) for place in found)
