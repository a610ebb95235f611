"""Makes a character's profile from the reading and their own lines. No model is asked here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.profile.arc import Arc
from avatar.extractors.profile.speech import counted_phrase, measure_voice, measured_patterns
from avatar.extractors.reading.anchoring import without_later_names
from avatar.extractors.reading.notes import own_words
from avatar.schemas.dialogue import Character
from avatar.schemas.notes import Note
from avatar.schemas.profile import Method, Profile, Quality, Rating, Rule, SpeechPattern, Trait
from avatar.schemas.reading import Finding, Portrait, Reading
from avatar.schemas.record import Span
from avatar.schemas.story import Fact

FROM_PORTRAITS = ("biography", "big_five", "values", "habits", "reasoning_style", "rules")
FROM_CHAPTERS = ("relationships", "snapshots")
HIGHEST_PRIORITY = 10


def make_profile(
    annotated: AnnotatedBook,
    reading: Reading,
    notes: Sequence[Note],
    facts: Sequence[Fact],
    character: Character,
    book_id: str,
) -> Profile:
    reading = without_later_names(annotated, reading)
    portraits, arc = reading.portraits_of(character), Arc(annotated, reading, notes, facts, character)
    # Each portrait holds until the next. The latest comes first.
    ends = [*(each.chapter for each in portraits[1:]), None]
    claims = [_PortraitClaims(annotated, character, *pair) for pair in zip(portraits, ends, strict=False)][
        ::-1
    ]
    described = min((each.chapter for each in portraits if each.speech), default=None)
    life = _life(notes, character, portraits)
    parts: dict[str, Any] = {
        "biography": [*(q for each in claims for q in each.qualities("biography")), *life],
        "big_five": _traits(claims),
        "speech_patterns": [
            *(pattern for each in claims for pattern in each.speech()),
            *measured_patterns(annotated, character, described),
        ],
        "values": [quality for each in claims for quality in each.qualities("values")],
        "habits": [quality for each in claims for quality in each.qualities("habits")],
        "reasoning_style": [quality for each in claims for quality in each.qualities("reasoning")],
        "rules": [rule for each in claims for rule in each.rules()],
        "relationships": arc.relationships(),
        "snapshots": arc.snapshots,
    }
    made_by = {"speech_patterns": Method(model=None, method="phrases counted against the rest of the cast")}
    for read in reading.in_order[-1:]:
        method = Method(model=read.model, method="the reading of each chapter")
        made_by |= dict.fromkeys(FROM_CHAPTERS, method)
    for portrait in portraits[-1:]:
        method = Method(model=portrait.model, method="portraits from their own lines and notes")
        made_by |= dict.fromkeys([*FROM_PORTRAITS, *["speech_patterns"] * bool(portrait.speech)], method)
    return Profile(
        character_id=character.character_id,
        name=character.name,
        aliases=character.aliases,
        book=book_id,
        voice=measure_voice(annotated, character),
        made_by=made_by,
        absent={
            part: "the text has too little to go on" if part in made_by else "needs a model or a reading"
            for part, items in parts.items()
            if not items
        },
        dropped=dict(sum((Counter(each.dropped) for each in portraits), Counter())),
        **parts,
    )


class _PortraitClaims:
    """A portrait's findings as claims, which hold from the latest chapter that it saw."""

    def __init__(
        self, annotated: AnnotatedBook, me: Character, portrait: Portrait[Span], until: int | None
    ) -> None:
        self.annotated, self.me, self.portrait = annotated, me, portrait
        self.chapters: dict[str, Any] = {"from_chapter": portrait.chapter, "until_chapter": until}

    def claim(self, finding: Finding[Span]) -> dict[str, Any]:
        evidence = [self.annotated.evidence(each.quote) for each in finding.evidence]
        description = finding.text or own_words(self.annotated, evidence[0])
        return {"description": description, "evidence": evidence, **self.chapters}

    def qualities(self, part: str) -> list[Quality]:
        return [Quality(name=each.name, **self.claim(each)) for each in getattr(self.portrait, part)]

    def speech(self) -> Iterator[SpeechPattern]:
        for finding in self.portrait.speech:
            counted = counted_phrase(self.annotated, self.me, finding.name)
            yield SpeechPattern(**counted, **self.claim(finding))

    def rules(self) -> Iterator[Rule]:
        for place, rule in enumerate(self.portrait.rules):
            yield Rule(
                trigger=rule.when,
                action=rule.then,
                cues=rule.cues,
                example=rule.example,
                priority=max(1, HIGHEST_PRIORITY - place),
                support=len(rule.evidence),
                support_chapters=[each.quote.chapter for each in rule.evidence],
                evidence=[self.annotated.evidence(each.quote) for each in rule.evidence],
                **self.chapters,
            )


def _traits(claims: Sequence[_PortraitClaims]) -> dict[str, Trait]:
    ratings: dict[str, list[Rating]] = {}
    for each in reversed(claims):
        for found in each.portrait.big_five:
            ratings.setdefault(found.name, []).append(Rating(score=found.score / 100, **each.claim(found)))
    return {name: Trait(**dict(own[-1]), earlier=own[:-1]) for name, own in ratings.items()}


def _life(notes: Sequence[Note], me: Character, portraits: Sequence[Portrait[Span]]) -> Iterator[Quality]:
    """The lasting facts about them that they know, each until a portrait has taken it in."""
    for note in (each for each in notes if each.topic and each.is_about(me.name)):
        if known := [each.chapter for each in note.learned if each.name == me.name]:
            ends = [each.chapter for each in portraits if each.biography and each.chapter >= known[0]]
            ends += [each.chapter for each in note.outdated if each.name == me.name]
            until = min(ends, default=None)
            if until != known[0]:
                claim = {"from_chapter": known[0], "until_chapter": until, "evidence": [note.evidence]}
                yield Quality.model_validate({"name": note.topic, "description": note.text, **claim})
