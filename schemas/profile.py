"""What is known of one character. Words that a model wrote hold from `from_chapter` on."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from avatar.schemas.dialogue import Alias
from avatar.schemas.record import Record
from avatar.schemas.story import Evidence

PROFILE_VERSION = 3

TraitName = Literal["openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism"]
Emotion = Literal["joy", "trust", "fear", "surprise", "sadness", "disgust", "anger", "anticipation"]
TRAITS: tuple[TraitName, ...] = get_args(TraitName)
EMOTIONS: tuple[Emotion, ...] = get_args(Emotion)
Share = Annotated[float, Field(ge=0, le=1)]


class Claim(Record):
    description: str | None
    from_chapter: int
    evidence: list[Evidence]


class Portrayed(Claim):
    """A claim that a later portrait replaces."""

    until_chapter: int | None = None


class Rating(Portrayed):
    score: Share
    description: str | None = None  # the reason
    from_chapter: int = 0


class Trait(Rating):
    earlier: list[Rating] = []


class SpeechPattern(Portrayed):
    phrase: str  # empty for a manner that has none
    count: int
    lift: float  # how many times more often than the rest of the cast


class Quality(Portrayed):
    """A value, habit or way of reasoning, with a short `name`. In a biography, that is the topic."""

    name: str | None


class Stance(Claim):
    kind: str | None  # friend, sister, client
    attitude: str | None  # admires, distrusts
    warmth: Annotated[float, Field(ge=-1, le=1)] | None


class Relationship(Stance):
    character_id: str
    name: str
    earlier: list[Stance] = []


class Voice(Record):
    """Measured from the character's confident lines."""

    words: int
    words_per_sentence: float
    words_per_turn: float
    question_share: Share
    exclamation_share: Share
    contraction_share: Share
    samples: list[Evidence]


class Rule(Record):
    trigger: str
    action: str
    cues: list[str] = []  # words that set it off; * stands for any ending
    example: str = ""  # a message that does
    priority: int  # 1 to 10; the highest comes first
    from_chapter: int
    until_chapter: int | None = None
    support: int  # passages
    support_chapters: list[int]  # the chapter of each of them
    evidence: list[Evidence]


class Belief(Claim):
    """Something that the character knows, and takes `about` not to know."""

    about: str
    is_mistaken: bool  # they were told of it behind the character's back


class Snapshot(Record):
    """The character after a chapter, made from that chapter and those before it."""

    chapter: int
    present: bool
    summary: str
    knowledge: list[Claim]
    goals: list[Claim]
    emotions: dict[Emotion, Share]
    relationships: list[Relationship]
    evidence: list[Evidence]
    feeling: str = ""
    changes: list[Claim] = []  # ties and attitudes that are not as they were a chapter before
    beliefs: list[Belief] = []


class Method(Record):
    model: str | None
    method: str


class Profile(Record):
    format_version: int = PROFILE_VERSION
    character_id: str
    name: str
    aliases: list[Alias]
    book: str
    voice: Voice
    biography: list[Quality] = []
    big_five: dict[TraitName, Trait] = {}
    speech_patterns: list[SpeechPattern] = []
    values: list[Quality] = []
    relationships: list[Relationship] = []
    habits: list[Quality] = []
    reasoning_style: list[Quality] = []
    rules: list[Rule] = []
    snapshots: list[Snapshot] = []
    made_by: dict[str, Method] = {}
    absent: dict[str, str] = {}  # the parts that are missing, and why
    dropped: dict[str, int] = {}  # claims thrown out, by reason
