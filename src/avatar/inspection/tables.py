"""Reads a table by its name."""

from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from avatar.console import warn
from avatar.schemas.errors import AvatarError
from avatar.schemas.tables import TABLES
from avatar.store.book import BookFiles


def table_names(files: BookFiles) -> list[str]:
    """Those that have been made."""
    return [name for record, name in TABLES.items() if files.table_path(record).is_file()]


def read_table(files: BookFiles, name: str) -> Any:
    """An Arrow table. One that is out of date can still be looked at, with a warning."""
    if name not in TABLES.values():
        raise AvatarError(f"There is no table {name!r}. {files.id} has: {', '.join(table_names(files))}.")
    path, fix = files.folder / f"{name}.parquet", f"Run `avatar ingest {files.id}`."
    if not path.is_file():
        raise AvatarError(f"{files.id} has no {name} table yet. {fix}")
    try:
        table = pq.ParquetFile(path).read()
    except (OSError, ValueError, pa.ArrowException) as error:
        raise AvatarError(f"{path} is damaged. {fix}") from error
    if not any(
        path.name in step.outputs and files.is_up_to_date(key) for key, step in files.manifest.steps.items()
    ):
        warn(f"The {name} table of {files.id} is out of date. {fix}")
    return table
