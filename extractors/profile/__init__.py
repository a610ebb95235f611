"""Makes a character's profile: code measures, a model interprets, code checks."""

from collections.abc import Callable
from typing import Any

from avatar.console import track
from avatar.extractors.asking import Asker
from avatar.extractors.profile.habits import find_habits
from avatar.extractors.profile.impression import Impression
from avatar.extractors.profile.qualities import VALUES_QUESTION, find_qualities
from avatar.extractors.profile.relationships import find_relationships
from avatar.extractors.profile.speech import measure_voice, speech_patterns
from avatar.extractors.profile.subject import Embed, Subject
from avatar.extractors.profile.traits import TRAIT_QUESTIONS, rate_traits
from avatar.extractors.reading import Reading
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
    reading: Reading, character: Character, book_id: str, model: LanguageModel | None, embed: Embed
) -> Profile:
    subject = Subject(reading, character, embed)
    asker = Asker(model, reading) if model else None
    makers: dict[str, Callable[[], Any]] = {
        "speech_patterns": lambda: speech_patterns(subject, asker),
        "habits": lambda: find_habits(subject, asker),
        "relationships": lambda: find_relationships(subject, asker),
    }
    if asker:
        impression = Impression(subject, asker, IMPRESSION_QUESTIONS)
        makers = {
            "big_five": lambda: rate_traits(subject, asker, impression),
            "values": lambda: find_qualities(subject, asker, "values", VALUES, impression),
            "reasoning_style": lambda: find_qualities(subject, asker, "reasoning", REASONING_STYLES),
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
        dropped=dict(+asker.dropped) if asker else {},
        **parts,
    )
