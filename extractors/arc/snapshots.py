"""A character after each chapter, made from that chapter and the snapshot before it."""

from collections.abc import Sequence

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.arc.events import TURNING
from avatar.extractors.claims import ClaimWriter
from avatar.extractors.feelings import emotions_in
from avatar.extractors.profile.stances import dealings, is_direct, judge, telling
from avatar.extractors.questions import question_template
from avatar.schemas.model import Question
from avatar.schemas.profile import EMOTIONS, Claim, Emotion, Relationship, Snapshot
from avatar.schemas.story import Fact
from avatar.text.prose import any_of
from avatar.threads import map_concurrently

FEELS: dict[Emotion, str] = {
    "joy": "happy",
    "trust": "grateful",
    "fear": "afraid",
    "surprise": "astonished",
    "sadness": "sad",
    "disgust": "disgusted",
    "anger": "angry",
    "anticipation": "eager",
}
FADING = 0.6  # what is left of a feeling after a chapter offstage
LEAST_TELLING = 3.0  # a chapter that says less than this of someone leaves the relationship as it was
LEAST_DIRECT = 3  # sentences
LONG_COMPANY = 10  # sentences
WANTING = any_of("""
    I must, we must, I want, I wish, I hope, I mean to, I intend, I shall have to, I should like,
    wished, wanted, longed, hoped, resolved, determined, anxious to, impatien*, eager to
""")


def before_the_story() -> Snapshot:
    emotions = dict.fromkeys(EMOTIONS, 0.0)
    return Snapshot(
        chapter=0,
        present=False,
        summary="",
        knowledge=[],
        goals=[],
        emotions=emotions,
        relationships=[],
        evidence=[],
    )


def offstage(previous: Snapshot) -> Snapshot:
    emotions = {name: round(level * FADING, 2) for name, level in previous.emotions.items()}
    changes = {"chapter": previous.chapter + 1, "present": False, "knowledge": [], "emotions": emotions}
    return previous.model_copy(update=changes)


def take_snapshot(
    annotated: AnnotatedBook,
    writer: ClaimWriter | None,
    me: str,
    seen: Sequence[Sentence],
    events: Sequence[Fact],
    previous: Snapshot,
) -> Snapshot:
    """`seen` is the chapter as the character witnessed it; `events` is what they learn."""
    chapter = previous.chapter + 1
    name = annotated.name(me, chapter)
    own = [each for each in seen if annotated.concerns(each, me)]
    ranked = _most_felt(own)
    passages = sorted(writer.pack(ranked[: 5 * writer.scale], 220), key=ranked.index) if writer else []
    knowledge = [
        Claim(description=each.object, from_chapter=chapter, evidence=each.evidence) for each in events
    ]
    summary = None
    if writer:
        asked = question_template(__file__, "summary", name=name)
        summary = writer.digest(ranked, asked.question)
    if not summary and ranked:
        summary = annotated.quote(ranked[0])
    summary = summary or next(iter(knowledge), None)
    felt = [each.evidence for each in ranked[:2]]
    return Snapshot(
        chapter=chapter,
        present=True,
        summary=(summary and summary.description) or previous.summary,
        emotions=_emotions(writer, name, own, passages) if own else offstage(previous).emotions,
        knowledge=knowledge,
        goals=_goals(writer, name, [each for each in own if each.owner == me]),
        relationships=_relationships(annotated, writer, me, seen, previous.relationships),
        evidence=list(dict.fromkeys([*(summary.evidence if summary else previous.evidence), *felt])),
    )


def _lateness(sentence: Sentence, own: Sequence[Sentence]) -> float:
    """From 1 at the chapter's start to 2 at its end, since a snapshot is of the end."""
    return 1 + ((sentence.start - own[0].start) / (own[-1].end - own[0].start)) ** 2


def _most_felt(own: Sequence[Sentence]) -> list[Sentence]:
    def weight(sentence: Sentence) -> float:
        cues = min(sum(emotions_in(sentence.text).values()), 2) + min(len(TURNING.findall(sentence.text)), 2)
        return (
            (cues + 0.5 * bool(sentence.named) + 0.7 * (not sentence.spoken) + 0.2)
            * _lateness(sentence, own)
            * (1 if sentence.stands_alone else 0.2)
        )

    return sorted(own, key=lambda sentence: -weight(sentence))


def _emotions(
    writer: ClaimWriter | None, name: str, own: Sequence[Sentence], passages: Sequence[Sentence]
) -> dict[Emotion, float]:
    """Half from the words of feeling in the chapter, half from the model."""
    counts = dict.fromkeys(EMOTIONS, 0.0)
    for sentence in own:
        for emotion, count in emotions_in(sentence.text).items():
            counts[emotion] += count * _lateness(sentence, own) * (0.5 if sentence.spoken else 1)
    levels = {emotion: count / (max(counts.values()) + 4) for emotion, count in counts.items()}
    if writer and passages:
        asked = question_template(__file__, "emotion", name=name)
        question = Question(asked.question, tuple(FEELS.values()), asked.opening)
        odds = writer.model.choose(writer.context(passages), [question])[0]
        levels = {
            emotion: (levels[emotion] + share**0.5) / 2 for emotion, share in zip(FEELS, odds, strict=True)
        }
    return {emotion: round(level, 2) for emotion, level in levels.items()}


def _goals(writer: ClaimWriter | None, name: str, own: Sequence[Sentence]) -> list[Claim]:
    wishes = [each for each in reversed(own) if WANTING.search(each.text) and 7 <= each.length <= 55]
    if not writer:
        return []
    asked = question_template(__file__, "goal", name=name)
    goal = writer.claim(writer.pack(wishes, 80), asked.question, asked.opening, grounded=0.6)
    return [goal] if goal else []


def _relationships(
    annotated: AnnotatedBook,
    writer: ClaimWriter | None,
    me: str,
    own: Sequence[Sentence],
    previous: Sequence[Relationship],
) -> list[Relationship]:
    """Those that the chapter says most about are judged afresh and come first; the rest stand."""
    found = dealings(annotated, own, me)
    weights = {other: sum(sorted(telling(each, me, other) for each in found[other])[-6:]) for other in found}
    ranked = [
        other for other in sorted(found, key=lambda other: -weights[other]) if weights[other] >= LEAST_TELLING
    ]
    # Long company tells, even where no word of it is a judgement.
    companions = [other for other in list(found)[: 1 + len(own) // 150] if len(found[other]) >= LONG_COMPANY]
    ranked = [
        other
        for other in dict.fromkeys([*companions, *ranked])
        if sum(is_direct(annotated, each, me, other) for each in found[other]) >= LEAST_DIRECT
    ]
    warmth = {each.character_id: each.warmth for each in previous}

    def judged(other: str) -> Relationship:
        stance = judge(annotated, writer, me, other, found[other], count=4, before=warmth.get(other))
        name = annotated.names.of(annotated.cast[other], stance.from_chapter)
        return Relationship(character_id=other, name=name, **dict(stance))

    most = min(6, 2 + writer.scale + (len(own) > 200)) if writer else 6
    changed = map_concurrently(writer.model if writer else None, judged, ranked[:most])
    fresh = {each.character_id for each in changed}
    return changed + [each for each in previous if each.character_id not in fresh]
