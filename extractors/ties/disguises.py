"""Finds two names of one person: a note gives both, or gives one and a description that fits the other."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.notes.entailment import Infer, support
from avatar.extractors.notes.people import People, ids_in
from avatar.extractors.notes.pseudonyms import Pseudonyms
from avatar.extractors.spans import within
from avatar.extractors.ties.kinds import Vote
from avatar.extractors.ties.statements import stated_aliases
from avatar.extractors.ties.voter import STATED
from avatar.schemas.model import LanguageModel, Question
from avatar.schemas.notes import LEAST_SUPPORT, Note, SceneNotes
from avatar.templates import render
from avatar.text.descriptions import EPITHETS, GENERAL_NOUNS, VAGUE_NOUNS
from avatar.text.names import is_somebody
from avatar.text.prose import stems, words

BEFORE, AFTER = 12, 3  # notes searched around the one that tells of it
LEAST_HINT, LEAST_ODDS = 0.2, 0.7
FIT_ANYONE = GENERAL_NOUNS | VAGUE_NOUNS | EPITHETS


def find_disguises(
    people: People, rows: Sequence[SceneNotes], model: LanguageModel | None, infer: Infer
) -> tuple[list[SceneNotes], list[Vote]]:
    """The rows with each unmasking marked, and a vote for each whose two people can be told."""
    notes = [note for row in rows for note in row.notes]
    unmaskings, votes = list[Note](), list[Vote]()
    for at, note in enumerate(notes):
        chapter, stated = note.evidence.chapter, stated_aliases(people.marked_note(note))
        near = notes[max(0, at - BEFORE) : at] + notes[at + 1 : at + AFTER + 1]
        near = [each for each in near if each.evidence.chapter == chapter]
        pairs = [tuple(_who(people, each, near, chapter, infer) for each in pair) for pair in stated]
        found = [
            Vote(alias, "alias", person, STATED, chapter, note.evidence)
            for alias, person in pairs or (_implied(people, note, model, infer) if model else ())
            if alias and person and _could_be_one(people.annotated, alias, person, note)
        ]
        votes += found
        if found or (stated and note.is_sure):
            unmaskings.append(note)

    def marked(note: Note) -> Note:
        return note.model_copy(update={"unmasks": note in unmaskings})

    return [row.model_copy(update={"notes": [*map(marked, row.notes)]}) for row in rows], votes


def _implied(people: People, note: Note, model: LanguageModel, infer: Infer) -> Iterator[tuple[str, str]]:
    """Two whom a note makes one in other words. The entailment model proposes, and the model confirms."""
    annotated, pseudonyms = people.annotated, Pseudonyms(people, note.evidence.chapter)
    named = [annotated.cast[annotated.ids[name]] for name in note.people]
    begun = [scene for scene in annotated.scenes if scene.start <= note.evidence.start]
    for pair in combinations(filter(is_somebody, named), 2):
        keys = [each.character_id for each in pair]
        have_met = any({each.name for each in pair} <= {*scene.present} for scene in begun)
        if {each.gender for each in pair} != {"male", "female"} and not have_met:
            shown, (one, other) = pseudonyms.hidden([note]), map(pseudonyms.of, keys)
            if support(infer, shown, f"{one} and {other} are the same person.") >= LEAST_HINT:
                asked = render(__file__, "same_person", note=shown, one=one, other=other)
                if model.choose("", [Question(asked, ("Yes", "No"))])[0][0] >= LEAST_ODDS:
                    so_far = within(annotated.dialogue.mentions, 0, note.evidence.end)
                    # The better known name is taken for the true one.
                    alias, person = sorted(keys, key=[each.character_id for each in so_far].count)
                    yield alias, person


def _who(people: People, called: str, near: Sequence[Note], chapter: int, infer: Infer) -> str | None:
    """The id of `<id>`, or of the one person whom the notes show to be, say, "the stepfather"."""
    if called.startswith("<"):
        return ids_in(called)[0]
    annotated, pseudonyms, found = people.annotated, Pseudonyms(people, chapter), set[str]()
    telling = {*stems(" ".join(word for word in words(called) if word not in FIT_ANYONE))}
    for note in (each for each in near if telling & {*stems(each.text)}):
        for key in (annotated.ids[name] for name in note.people):
            name, shown = pseudonyms.of(key), pseudonyms.hidden([note])
            if (
                is_somebody(annotated.cast[key])
                and support(infer, shown, f"{name} is {called}.") >= LEAST_SUPPORT
            ):
                found.add(key)
    return found.pop() if len(found) == 1 else None


def _could_be_one(annotated: AnnotatedBook, one: str, other: str, note: Note) -> bool:
    """Two who have talked with each other are two people."""
    turns = (turn[0] for turn in annotated.turns if turn[0].start < note.evidence.end)
    return one != other and sum({each.owner, *each.listeners} == {one, other} for each in turns) <= 2
