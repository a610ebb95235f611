"""The parquet schema of each table, derived from its record so that the two cannot drift."""

from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import Character, Line, Mention
from avatar.schemas.manifest import FORMAT_VERSION
from avatar.schemas.notes import ChapterSummary, SceneNotes
from avatar.schemas.profile import Rule, Snapshot
from avatar.schemas.story import Chunk, Fact, Scene


class SnapshotRow(Snapshot):
    character_id: str


class RuleRow(Rule):
    character_id: str


TABLES: dict[type[BaseModel], str] = {
    Chapter: "chapters",
    Line: "dialogues",
    Character: "characters",
    Mention: "mentions",
    Scene: "scenes",
    Chunk: "chunks",
    SceneNotes: "notes",
    ChapterSummary: "summaries",
    Fact: "facts",
    SnapshotRow: "snapshots",
    RuleRow: "rules",
}
# The others keep their version, and so their hashes, and what was made from them stays valid.
CHANGED_IN_THIS_FORMAT = (Character, Scene, SceneNotes, ChapterSummary, Fact, SnapshotRow, RuleRow)


def as_parquet(record: type[BaseModel], rows: Sequence[BaseModel]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    version = FORMAT_VERSION if record in CHANGED_IN_THIS_FORMAT else 1
    schema = pa.schema(arrow_type(record), metadata={"avatar_format_version": str(version)})
    buffer = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist([row.model_dump() for row in rows], schema), buffer)
    return bytes(buffer.getvalue())


def arrow_type(annotation: Any) -> Any:
    import pyarrow as pa

    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        return arrow_type(next(argument for argument in arguments if argument is not NoneType))
    if origin is Literal:
        return arrow_type(type(arguments[0]))
    if origin is list:
        return pa.list_(arrow_type(arguments[0]))
    if origin is dict:  # keys are a fixed list, so each becomes a field
        return pa.struct([(key, arrow_type(arguments[1])) for key in get_args(arguments[0])])
    if issubclass(annotation, BaseModel):
        return pa.struct([(name, arrow_type(f.annotation)) for name, f in annotation.model_fields.items()])
    return {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}[annotation]
