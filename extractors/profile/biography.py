"""Who a character is: the lasting facts in the notes, and their family."""

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.notes.knowledge import Knowledge
from avatar.extractors.ties.kinds import KIND_OF
from avatar.schemas.dialogue import Character
from avatar.schemas.notes import TOPICS
from avatar.schemas.profile import Quality
from avatar.text.prose import stems

MOST_ON_A_TOPIC = 4
HOUSEHOLD = ("parent", "child", "sibling", "spouse", "guardian", "ward", "stepparent", "stepchild")


def write_biography(annotated: AnnotatedBook, knowledge: Knowledge, me: Character) -> list[Quality]:
    """In story order within each topic. A claim never depends on a later chapter."""
    known = sorted(
        ((chapter, note) for chapter, notes in knowledge.learned(me.name).items() for note in notes),
        key=lambda each: each[0],
    )
    claims = []
    for topic in TOPICS:
        said, kept = set(stems(me.name)), list[Quality]()
        for chapter, note in known:
            terms = set(stems(note.text))
            is_news = 2 * len(terms - said) >= len(terms - set(stems(me.name)))
            if note.topic == topic and note.is_about(me.name) and is_news:
                said |= terms
                kept.append(
                    Quality(name=topic, description=note.text, from_chapter=chapter, evidence=[note.evidence])
                )
        claims += kept[:MOST_ON_A_TOPIC]
    return [*claims, *_family(annotated, knowledge, me)]


def _family(annotated: AnnotatedBook, knowledge: Knowledge, me: Character) -> list[Quality]:
    """Ties that the rest of the book does not take back."""
    claims = []
    for fact in knowledge.ties_to(me.name):
        kind = KIND_OF.get(fact.relation)
        if kind in HOUSEHOLD and fact.until_chapter is None:
            other, name = (
                annotated.names.of(annotated.cast[annotated.ids[each]], fact.from_chapter)
                for each in (fact.subject, me.name)
            )
            text = f"{other[:1].upper()}{other[1:]} is {name}'s {fact.relation}."
            claims.append(
                Quality(
                    name="family", description=text, from_chapter=fact.from_chapter, evidence=fact.evidence
                )
            )
    return claims
