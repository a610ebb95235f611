"""Who a character is: the lasting facts in the notes, and their family."""

from collections.abc import Sequence

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.notes.knowledge import Knowledge
from avatar.extractors.ties.kinds import KIND_OF
from avatar.schemas.dialogue import Character
from avatar.schemas.notes import TOPICS
from avatar.schemas.profile import Quality
from avatar.store.embedding import Embedder

MOST_ON_A_TOPIC = 4
SAME = 0.65  # the cosine of two claims, without their names
HOUSEHOLD = ("parent", "child", "sibling", "spouse", "guardian", "ward", "stepparent", "stepchild")


def write_biography(
    annotated: AnnotatedBook, knowledge: Knowledge, me: Character, inferred: Sequence[Quality] = ()
) -> list[Quality]:
    """In story order within each topic. A claim never depends on a later chapter."""
    noted = [
        Quality(name=note.topic, description=note.text, from_chapter=chapter, evidence=[note.evidence])
        for chapter, notes in knowledge.learned(me.name).items()
        for note in notes
        if note.is_about(me.name)
    ]
    every = sorted([*inferred, *noted], key=lambda each: each.from_chapter)
    by_topic = ([each for each in every if each.name == topic] for topic in TOPICS)
    claims = [each for claims in by_topic for each in _distinct(annotated, claims)[:MOST_ON_A_TOPIC]]
    return [*claims, *_family(annotated, knowledge, me)]


def _distinct(annotated: AnnotatedBook, claims: list[Quality]) -> list[Quality]:
    """Less those that say again what an earlier one has said."""
    if len(claims) < 2:
        return claims
    vectors = Embedder()([annotated.names.masked(each.description or "", "X") for each in claims])
    return [each for at, each in enumerate(claims) if not (vectors[:at] @ vectors[at] >= SAME).any()]


def _family(annotated: AnnotatedBook, knowledge: Knowledge, me: Character) -> list[Quality]:
    """Ties that the rest of the book does not take back, from when the relative has a name."""
    claims = []
    for fact in knowledge.ties_to(me.name):
        kind = KIND_OF.get(fact.relation)
        if kind in HOUSEHOLD and fact.until_chapter is None:
            relative = annotated.cast[annotated.ids[fact.subject]]
            named = min((alias.first_chapter for alias in relative.aliases), default=0)
            chapter = max(fact.from_chapter, named)
            other, name = (annotated.names.of(each, chapter) for each in (relative, me))
            text = f"{other[:1].upper()}{other[1:]} is {name}'s {fact.relation}."
            claims.append(
                Quality(name="family", description=text, from_chapter=chapter, evidence=fact.evidence)
            )
    return claims
