"""The people who matter most to a character, early in their acquaintance and late."""

from avatar.extractors.annotated_book import Sentence
from avatar.extractors.claims import ClaimWriter
from avatar.extractors.profile.stances import dealings, judge
from avatar.extractors.profile.subject import Subject
from avatar.schemas.profile import Relationship
from avatar.text.prose import any_of

RELATIONSHIPS = 5
LEAST_SENTENCES = 3

_PRONOUNS = {
    "female": any_of("she, her"),
    "male": any_of("he, his"),
    "unknown": any_of("they, their"),
    "narrator": any_of("I, my"),
}


def find_relationships(subject: Subject, writer: ClaimWriter | None) -> list[Relationship]:
    own = [each for each in subject.annotated.sentences if _is_own_view(subject, each)]
    known = [
        pair
        for pair in dealings(subject.annotated, own, subject.id).items()
        if len(pair[1]) >= LEAST_SENTENCES
    ]
    relationships = []
    for other, sentences in known[:RELATIONSHIPS]:
        *earlier, latest = (
            judge(subject.annotated, writer, subject.id, other, part, count=8) for part in _phases(sentences)
        )
        name = subject.annotated.cast[other].name
        relationships.append(Relationship(character_id=other, name=name, earlier=earlier, **dict(latest)))
    return relationships


def _is_own_view(subject: Subject, sentence: Sentence) -> bool:
    """Narration with no sign of the character in it is the narrator's opinion, not theirs."""
    narrates = subject.annotated.narrator_at(sentence.start) == subject.id
    pronouns = _PRONOUNS["narrator" if narrates else subject.character.gender]
    has_sign = subject.id in (sentence.owner, *sentence.named) or pronouns.match(sentence.text)
    return bool(has_sign) and subject.annotated.concerns(sentence, subject.id)


def _phases(sentences: list[Sentence]) -> list[list[Sentence]]:
    """The first chapters of an acquaintance and the last, or all of it if it is brief."""
    early_until = sentences[min(len(sentences) // 6, 25)].chapter
    late_from = max(sentences[len(sentences) * 7 // 8].chapter, early_until + 1)
    late = [each for each in sentences if each.chapter >= late_from]
    if len(late) < 2 * LEAST_SENTENCES:
        return [sentences]
    return [[each for each in sentences if each.chapter <= early_until], late]
