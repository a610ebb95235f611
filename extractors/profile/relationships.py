"""The people in a character's life, and what each is to them."""

from collections import defaultdict
from collections.abc import Sequence

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.notes.knowledge import Knowledge
from avatar.schemas.dialogue import Character
from avatar.schemas.profile import Relationship, Stance
from avatar.schemas.story import Fact
from avatar.text.names import is_somebody

LEAST_SENTENCES = 3
MOST_WITHOUT_A_TIE = 40


def dealings(annotated: AnnotatedBook, me: Character) -> dict[str, list[Sentence]]:
    """By the other's id: the sentences in which one of the two speaks to, or the character of, the other."""
    found: dict[str, list[Sentence]] = defaultdict(list)
    for sentence in annotated.sentences:
        others: tuple[str | None, ...] = ()
        if sentence.owner == me.character_id:
            others = (*sentence.named, *sentence.meant, *sentence.listeners)
        elif sentence.listeners == (me.character_id,):
            others = (sentence.owner, *sentence.named)
        for other in dict.fromkeys(others):
            if other and other != me.character_id and is_somebody(annotated.cast[other]):
                found[other].append(sentence)
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1])))


def find_relationships(annotated: AnnotatedBook, knowledge: Knowledge, me: Character) -> list[Relationship]:
    """Those with most dealings first. Each has a stance for every change of tie; the arc adds attitudes."""
    dealt, ties = dealings(annotated, me), defaultdict(list)
    for fact in knowledge.ties_to(me.name):
        ties[annotated.ids[fact.subject]].append(fact)
    known = [other for other in dealt if len(dealt[other]) >= LEAST_SENTENCES][:MOST_WITHOUT_A_TIE]
    relationships = []
    for other in sorted({*known, *ties}, key=lambda key: (-len(dealt.get(key, ())), key)):
        *earlier, latest = _stances(dealt.get(other, []), ties[other], other)
        name = annotated.cast[other].name
        relationships.append(Relationship(character_id=other, name=name, earlier=earlier, **dict(latest)))
    return relationships


def _stances(sentences: Sequence[Sentence], ties: Sequence[Fact], other: str) -> list[Stance]:
    met = sentences[LEAST_SENTENCES - 1].chapter if len(sentences) >= LEAST_SENTENCES else None
    changes = {met, *(chapter for tie in ties for chapter in (tie.from_chapter, tie.until_chapter))}
    stances: list[Stance] = []
    for chapter in sorted(each for each in changes if each):
        held = [tie for tie in ties if tie.from_chapter <= chapter < (tie.until_chapter or chapter + 1)]
        so_far = [each for each in sentences if each.chapter <= chapter]
        naming = sorted(so_far, key=lambda each: (other not in each.named, not each.stands_alone))
        kind = held[0].relation if held else None
        if not stances or kind != stances[-1].kind:
            evidence = held[0].evidence if held else [each.evidence for each in naming[:2]]
            stances.append(
                Stance(
                    kind=kind,
                    attitude=None,
                    warmth=None,
                    description=None,
                    from_chapter=chapter,
                    evidence=evidence,
                )
            )
    return stances
