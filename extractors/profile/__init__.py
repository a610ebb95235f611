"""Makes a character's profile from the notes on the book and from their own lines."""

from collections.abc import Callable
from typing import Any

from avatar.console import track
from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.judge import Judge
from avatar.extractors.notes.entailment import Infer, infer
from avatar.extractors.notes.knowledge import Knowledge
from avatar.extractors.profile.biography import write_biography
from avatar.extractors.profile.habits import counted_habits, noted_habits
from avatar.extractors.profile.home import find_home
from avatar.extractors.profile.impression import Impression
from avatar.extractors.profile.livelihood import infer_livelihood
from avatar.extractors.profile.qualities import VALUES_QUESTION, find_qualities
from avatar.extractors.profile.relationships import find_relationships
from avatar.extractors.profile.speech import measure_voice, speech_patterns
from avatar.extractors.profile.subject import Embed, Subject
from avatar.extractors.profile.traits import TRAIT_QUESTIONS, rate_traits
from avatar.schemas.dialogue import Character
from avatar.schemas.model import LanguageModel
from avatar.schemas.profile import Method, Profile

VALUES = 6
REASONING_STYLES = 3
IMPRESSION_QUESTIONS = [*TRAIT_QUESTIONS, VALUES_QUESTION]

METHODS = {
    "biography": "lasting facts in the notes or drawn from them, a home in the text, and family ties",
    "speech_patterns": "phrases counted against the rest of the cast",
    "habits": "deeds repeated in the notes or the narration",
    "relationships": "ties from the text and the notes, and who is named and addressed most",
    "big_five": "opposed adjectives weighed after passages with the names masked, and signs counted",
    "values": "statements nearest to a fixed list, each checked by the model",
    "reasoning_style": "statements nearest to a fixed list, each checked by the model",
}


def make_profile(
    annotated: AnnotatedBook,
    knowledge: Knowledge,
    character: Character,
    book_id: str,
    model: LanguageModel | None,
    embed: Embed,
    infer: Infer = infer,
) -> Profile:
    """The model is shown nothing past where it has read."""
    subject = Subject(annotated, character, embed)
    makers: dict[str, Callable[[], Any]] = {
        "biography": lambda: write_biography(annotated, knowledge, character),
        "speech_patterns": lambda: speech_patterns(subject, None),
        "habits": lambda: counted_habits(subject, None),
        "relationships": lambda: find_relationships(annotated, knowledge, character),
    }
    read = Subject(annotated.through(knowledge.read_through), character, embed)
    if judge := model and Judge(model, read.annotated, infer):
        impression = Impression(read, judge, IMPRESSION_QUESTIONS)
        makers |= {
            "biography": lambda: write_biography(
                annotated,
                knowledge,
                character,
                [*find_home(judge, knowledge, character), *infer_livelihood(judge, knowledge, character)],
            ),
            "speech_patterns": lambda: speech_patterns(subject, judge),
            "habits": lambda: [*noted_habits(read, knowledge, judge), *counted_habits(subject, infer)],
            "big_five": lambda: rate_traits(read, judge, impression),
            "values": lambda: find_qualities(read, judge, "values", VALUES, impression),
            "reasoning_style": lambda: find_qualities(read, judge, "reasoning", REASONING_STYLES),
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
            part: "the text has too little to go on"
            if model or part in ("speech_patterns", "habits", "relationships")
            else "needs a model; --llm was none"
            for part in METHODS
            if not parts.get(part)
        },
        dropped=dict(+judge.dropped) if judge else {},
        **parts,
    )


def with_notes(profile: Profile, annotated: AnnotatedBook, knowledge: Knowledge) -> Profile:
    """With the parts that follow from the notes by code alone brought up to date."""
    me = annotated.cast[profile.character_id]
    parts = {
        "biography": write_biography(annotated, knowledge, me),
        "relationships": find_relationships(annotated, knowledge, me),
    }
    absent = {part: why for part, why in profile.absent.items() if not parts.get(part)}
    return profile.model_copy(update={**parts, "absent": absent})
