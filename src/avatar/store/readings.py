"""A book's readings in the workspace: a folder for each, with a file for each chapter and portrait.

One is in use. The others are kept, so that going back to a model costs nothing.
"""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from avatar.files import replace_file, replace_files
from avatar.schemas.reading import ChapterReading, Portrait, Reading
from avatar.schemas.record import Record
from avatar.store.anchors import Anchors
from avatar.store.book import BookFiles, digest
from avatar.store.reading_records import STORED, Anchored, Stored, anchored, as_line, as_stored, chapter_for


class Origin(Record):
    kind: Literal["own", "given", "format 2"]
    model: str | None
    digest: str = ""  # of the file that was given


class Readings:
    def __init__(self, files: BookFiles) -> None:
        self.root = files.readings

    @property
    def origin(self) -> Origin | None:
        """Of the one in use."""
        try:
            return Origin.model_validate_json((self.root / "in-use").read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    @property
    def fingerprint(self) -> str:
        """It changes with any chapter's reading."""
        return digest(b"".join(path.read_bytes() for path in self._paths(self.origin, "chapter")))

    def has(self, origin: Origin) -> bool:
        return bool(self._paths(origin, "chapter"))

    def use(self, origin: Origin) -> None:
        if origin != self.origin:
            replace_file(self.root / "in-use", origin.model_dump_json())

    def save(self, origin: Origin, anchors: Anchors, *records: Anchored) -> None:
        """That reading is then the one in use."""
        stored = [as_stored(each, anchors) for each in records]
        replace_files({self._folder(origin) / _file_name(each): as_line(each) for each in stored})
        self.use(origin)

    def load(self, anchors: Anchors, origin: Origin | None = None) -> Reading:
        """What fits the text. A chapter that has changed, or whose file is damaged, is read again."""
        origin = origin or self.origin
        return anchored([*self._records(origin, "chapter"), *self._records(origin, "portrait")], anchors)

    def mark_grown(self, anchors: Anchors, chapter: int) -> None:
        """It is then read again, in every reading, however little was added. `anchors` are the old text's."""
        for path in self.root.glob("*/chapter-*.json"):
            with suppress(ValidationError):
                record = ChapterReading[str].model_validate_json(path.read_bytes())
                if chapter_for(record, anchors) == chapter:
                    replace_file(path, as_line(record.model_copy(update={"letters": 0})))

    def portrayed(self) -> Reading:
        """Only who has a portrait, and at which chapters."""
        fields = {"chapter", "model", "is_brief", "id", "name"}
        found = (each.model_dump(include=fields) for each in self._records(self.origin, "portrait"))
        return Reading(portraits=[Portrait(**each) for each in found])

    def _records(self, origin: Origin | None, kind: str) -> list[Stored]:
        records = []
        for path in self._paths(origin, kind):
            with suppress(ValidationError):
                records.append(STORED.validate_json(path.read_bytes()))
        return records

    def _paths(self, origin: Origin | None, kind: str) -> list[Path]:
        return sorted(self._folder(origin).glob(f"{kind}-*.json")) if origin else []

    def _folder(self, origin: Origin) -> Path:
        return self.root / digest(origin.model_dump_json())[:16]


def _file_name(record: Stored) -> str:
    """A chapter that is divided anew, or read by another model, does not write over what was paid for."""
    whose = record.letters if isinstance(record, ChapterReading) else (record.id, record.name)
    order = "brief" if record.is_brief else "full"  # so that a full one is loaded last
    return f"{record.record}-{record.chapter:05}-{order}-{digest(repr(whose))[:8]}.json"
