"""The record of how a book's files were made."""

from typing import Literal, get_args

from pydantic import AliasChoices, ConfigDict, Field

from avatar.schemas.book import Omission
from avatar.schemas.record import Record

FORMAT_VERSION = 3
DEFAULT_EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
STATIC_MODEL = "static"  # that model's word vectors alone, which index a novel in a second
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Stage = Literal["download", "chapters", "dialogues", "index", "read", "profile", "arc"]
STAGES: tuple[Stage, ...] = get_args(Stage)


class Settings(Record):
    """Options that stay with the book until they are given again."""

    model_config = ConfigDict(extra="ignore")  # format 2 named a model for the review

    heading: str | None = None
    language: str | None = None  # in place of the one that is found
    review: bool = True  # whether a capable model's reading mends the cast and the speakers
    embedding_model: str = STATIC_MODEL


class Step(Record):
    """A finished piece of work. It is done again when its fingerprint, inputs or outputs change."""

    # A hash of the stage's version and settings. Formats 1 and 2 have the other name.
    fingerprint: str = Field(validation_alias=AliasChoices("fingerprint", "recipe"))
    inputs: dict[str, str]  # file name to content hash
    outputs: dict[str, str]
    model: str | None = None
    counts: dict[str, int] = {}
    dropped: dict[str, int] = {}
    left_out: list[Omission] = []
    warnings: list[str] = []


class Part(Record):
    """A book of a series."""

    book: str
    chapters: int
    ids: dict[str, str]  # each character's id in the series, and theirs in this book


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    book: str
    title: str
    author: str | None
    language: str = "en"  # ISO 639-1
    source: str
    source_hash: str
    settings: Settings
    steps: dict[str, Step] = {}
    parts: list[Part] = []  # empty, unless this is a series

    @property
    def embedding_model(self) -> str:
        """That of the index. The defaults read only English."""
        is_default = self.settings.embedding_model in (STATIC_MODEL, DEFAULT_EMBEDDING_MODEL)
        return MULTILINGUAL_MODEL if is_default and self.language != "en" else self.settings.embedding_model
