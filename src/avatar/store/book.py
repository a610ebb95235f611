"""The files of one book: its manifest, text, tables and profiles."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from avatar.schemas.book import Book, Chapter
from avatar.schemas.dialogue import Character, Dialogue, Line, Mention
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import FORMAT_VERSION, Manifest
from avatar.schemas.notes import SceneNotes
from avatar.schemas.profile import PROFILE_VERSION, Profile
from avatar.schemas.story import Scene
from avatar.schemas.tables import TABLES
from avatar.store.old_formats import upgraded_notes, upgraded_rule

Row = TypeVar("Row", bound=BaseModel)

TEXT = ("text.txt", "chapters.parquet")
DIALOGUE = ("dialogues.parquet", "characters.parquet", "mentions.parquet", "scenes.parquet")
INDEX_INPUTS = (*TEXT, "scenes.parquet")
NOTES = ("notes.parquet", "summaries.parquet", "facts.parquet")
ARC = ("snapshots.parquet", "rules.parquet")
RENAMING_SECONDS = 0.2  # ample for a writer to move a finished stage's files into place


def digest(content: bytes | str) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:32]


@dataclass(frozen=True)
class BookFiles:
    root: Path
    id: str

    @property
    def folder(self) -> Path:
        return self.root / "data" / "processed" / self.id

    @property
    def corrections(self) -> Path:
        return self.root / "data" / "corrections" / f"{self.id}.toml"

    @property
    def answers(self) -> Path:
        return self.root / "data" / "answers" / self.id

    @property
    def readings(self) -> Path:
        return self.answers / "readings"

    @property
    def profiles(self) -> Path:
        return self.root / "profiles" / self.id

    @property
    def evaluations(self) -> Path:
        return self.root / "data" / "evaluations" / self.id

    @property
    def vectordb(self) -> Path:
        return self.root / "data" / "vectordb"

    @property
    def exists(self) -> bool:
        return (self.folder / "manifest.json").is_file()

    @property
    def manifest(self) -> Manifest:
        fix = "Delete it and ingest the book again; no model call is repeated."
        return _read_versioned(self.folder / "manifest.json", Manifest, FORMAT_VERSION, fix)

    def hashes(self, names: Sequence[str]) -> dict[str, str]:
        paths = {name: self.folder / name for name in names}
        return {name: digest(path.read_bytes()) if path.is_file() else "" for name, path in paths.items()}

    def is_up_to_date(self, name: str, only: Sequence[str] | None = None) -> bool:
        """Whether a step is done, and the files it read and wrote are still as they were.

        `only` limits the files that count.
        """
        step = self.manifest.steps.get(name) if self.exists else None
        if step is None:
            return False
        files = {file: was for file, was in (step.inputs | step.outputs).items() if file in (only or [file])}
        return self.hashes(list(files)) == files

    def require(self, *steps: str) -> None:
        for step in steps:
            if not self.is_up_to_date(step):
                time.sleep(RENAMING_SECONDS)
            if not self.is_up_to_date(step):
                state = "is out of date or damaged" if step in self.manifest.steps else "has not been run"
                raise AvatarError(
                    f"The {step} stage of {self.id} {state}.",
                    hint=f"Run `avatar ingest {self.id} --until {step}`.",
                )

    @property
    def read_through(self) -> int:
        """The last chapter on which there are notes that fit the text and the cast."""
        if "read" in self.manifest.steps and not self.is_up_to_date("read"):
            time.sleep(RENAMING_SECONDS)
        return self.manifest.steps["read"].counts["read_through"] if self.is_up_to_date("read") else 0

    def text(self) -> str:
        return (self.folder / "text.txt").read_bytes().decode("utf-8")

    def table_path(self, record: type[BaseModel]) -> Path:
        return self.folder / f"{TABLES[record]}.parquet"

    def read(self, record: type[Row]) -> list[Row]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        path = self.table_path(record)
        try:
            rows = pq.ParquetFile(path).read().to_pylist()
            if record is SceneNotes and any("support" in note for row in rows for note in row["notes"]):
                scenes = self.read(Scene)
                rows = [upgraded_notes(row, scenes) for row in rows]
            return [record.model_validate(row) for row in rows]
        except (OSError, ValueError, pa.ArrowException) as error:
            raise AvatarError(
                f"{path} is missing or damaged.", hint=f"Run `avatar ingest {self.id}`.", path=path
            ) from error

    def book(self) -> Book:
        manifest = self.manifest
        return Book(
            title=manifest.title,
            author=manifest.author,
            language=manifest.language,
            text=self.text(),
            chapters=self.read(Chapter),
        )

    def dialogue(self) -> Dialogue:
        return Dialogue(characters=self.read(Character), lines=self.read(Line), mentions=self.read(Mention))

    def profile_path(self, character_id: str) -> Path:
        return self.profiles / f"{character_id}.json"

    def profiled(self) -> list[str]:
        """The ids of the characters that have a profile."""
        made = [name.removeprefix("profile:") for name in self.manifest.steps if name.startswith("profile:")]
        return [character_id for character_id in made if self.profile_path(character_id).is_file()]

    def profile(self, character_id: str) -> Profile:
        fix = f"Run `avatar ingest {self.id} --character {character_id}` to write it again."
        return _read_versioned(self.profile_path(character_id), Profile, PROFILE_VERSION, fix)


class NewerFormatError(AvatarError):
    """The file comes from a later Avatar, and must not be written over."""


def _read_versioned(path: Path, record: type[Row], version: int, fix: str) -> Row:
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > version:
            raise NewerFormatError(
                f"{path} was written by a newer Avatar. Upgrade Avatar to open it.", path=path
            )
        if record is Profile:
            content["rules"] = [upgraded_rule(rule) for rule in content.get("rules", [])]
        return record.model_validate(content)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise AvatarError(f"{path} is missing or damaged.", hint=fix, path=path) from error
