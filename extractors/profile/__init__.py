"""Makes a character's profile: code measures, a model interprets, code checks."""

from collections.abc import Callable
from typing import Any

from avatar.console import track
from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.claims import ClaimWriter
from avatar.extractors.profile.habits import find_habits
from avatar.extractors.profile.impression import Impression
from avatar.extractors.profile.qualities import VALUES_QUESTION, find_qualities
from avatar.extractors.profile.relationships import find_relationships
from avatar.extractors.profile.speech import measure_voice, speech_patterns
from avatar.extractors.profile.subject import Embed, Subject
from avatar.extractors.profile.traits import TRAIT_QUESTIONS, rate_traits
from avatar.schemas.dialogue import Character
from avatar.schemas.model import LanguageModel
from avatar.schemas.profile import Method, Profile

VALUES = 8
REASONING_STYLES = 3
IMPRESSION_QUESTIONS = [*TRAIT_QUESTIONS, VALUES_QUESTION]

METHODS = {
    "speech_patterns": "phrases counted against the rest of the cast",
    "habits": "actions repeated in the narration",
    "relationships": "who is named and addressed most",
    "big_five": "opposed adjectives weighed after passages with the names masked, and signs counted",
    "values": "statements nearest to a fixed list, each checked by the model",
    "reasoning_style": "statements nearest to a fixed list, each checked by the model",
}


def make_profile(
    annotated: AnnotatedBook, character: Character, book_id: str, model: LanguageModel | None, embed: Embed
) -> Profile:
    subject = Subject(annotated, character, embed)
    writer = ClaimWriter(model, annotated) if model else None
    makers: dict[str, Callable[[], Any]] = {
        "speech_patterns": lambda: speech_patterns(subject, writer),
        "habits": lambda: find_habits(subject),
        "relationships": lambda: find_relationships(subject, writer),
    }
    if writer:
        impression = Impression(subject, writer, IMPRESSION_QUESTIONS)
        makers = {
            "big_five": lambda: rate_traits(subject, writer, impression),
            "values": lambda: find_qualities(subject, writer, "values", VALUES, impression),
            "reasoning_style": lambda: find_qualities(subject, writer, "reasoning", REASONING_STYLES),
            **makers,
        }
    parts = {part: makers[part]() for part in track(list(makers), f"Profiling {character.name}")}
    return Profile(
        character_id=character.character_id,
        name=character.name,
        aliases=character.aliases,
        book=book_id,
        voice=measure_voice(subject),
        made_by={part: Method(model=model.name if model else None, method=METHODS[part]) for part in parts},
        absent={
            part: "the text has too little to go on" if part in parts else "needs a model; --llm was none"
            for part in METHODS
            if not parts.get(part)
        },
        dropped=dict(+writer.dropped) if writer else {},
        **parts,
    )
