"""Reads a table by its name, and filters it. What the user types is only compared with cells, never run."""

import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from avatar.console import warn
from avatar.schemas.errors import AvatarError
from avatar.schemas.tables import TABLES
from avatar.store.book import BookFiles

Row = dict[str, Any]

CONDITION = re.compile(r"\s*([\w.]+)\s*(!=|!~|<=|>=|==?|<|>|~)(.*)", re.DOTALL)
COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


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
    steps = [key for key, step in files.manifest.steps.items() if path.name in step.outputs]
    if not any(map(files.is_up_to_date, steps)):
        warn(f"The {name} table of {files.id} is out of date. {fix}")
    return table


def select(
    table: Any, where: Sequence[str], sort: str | None, columns: Sequence[str]
) -> tuple[list[str], list[Row]]:
    """The columns and rows of an Arrow table that were asked for. A struct's fields are columns too."""
    table = table.flatten()
    shown = [_column(table, name) for name in dict.fromkeys(columns)] or table.column_names
    tests = [_condition(table, each) for each in where]
    rows = [row for row in table.to_pylist() if all(test(row) for test in tests)]
    if sort:
        rows = _sorted(table, rows, sort)
    return shown, [{name: row[name] for name in shown} for row in rows]


def _column(table: Any, name: str) -> str:
    if (column := name.strip().lower()) in table.column_names:
        return column
    near = get_close_matches(column, table.column_names, n=1)
    fix = f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(table.column_names)}."
    raise AvatarError(f"There is no column {name!r}. {fix}")


def _sorted(table: Any, rows: list[Row], sort: str) -> list[Row]:
    """Empty cells come last either way."""
    column = _column(table, sort.removeprefix("-"))
    if pa.types.is_nested(table.schema.field(column).type):
        raise AvatarError(f"{column} holds lists, which have no order. Sort by another column.")
    filled = [row for row in rows if row[column] is not None]
    filled.sort(key=operator.itemgetter(column), reverse=sort.startswith("-"))
    return filled + [row for row in rows if row[column] is None]


def _condition(table: Any, text: str) -> Callable[[Row], bool]:
    found = CONDITION.fullmatch(text)
    if not found:
        raise AvatarError(
            f"{text!r} is not a condition. Give a column, one of = != < <= > >= ~ !~, and a value, "
            "in quotes: --where 'confidence<0.7'."
        )
    column, sign, value = _column(table, found[1]), found[2], found[3].strip()
    negated, sign = sign.startswith("!"), sign.removeprefix("!").replace("==", "=")
    if sign == "=" and not value:
        return lambda row: (row[column] in (None, "", [])) != negated
    fits = _comparison(column, table.schema.field(column).type, sign, value)
    return lambda row: any(fits(each) for each in _values(row[column])) != negated


def _comparison(column: str, kind: Any, sign: str, value: str) -> Callable[[Any], bool]:
    kind = kind.value_type if pa.types.is_list(kind) else kind
    wanted = _folded(value)
    if sign == "~":
        return lambda cell: wanted in _folded(cell)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", value):
            raise AvatarError(f"{column} holds numbers, and {value!r} is not one. Give one number, as 0.7.")
        return lambda cell: bool(COMPARISONS[sign](cell, float(value)))
    if sign != "=":
        raise AvatarError(f"{column} does not hold numbers, so {sign} cannot apply. Use =, != or ~.")
    if pa.types.is_boolean(kind) and wanted not in ("true", "false"):
        raise AvatarError(f"{column} cannot be {value!r}. Give true or false.")
    return lambda cell: _folded(cell) == wanted


def _values(cell: Any) -> list[Any]:
    """Everything in a cell, however deep."""
    if isinstance(cell, dict | list):
        inner = cell.values() if isinstance(cell, dict) else cell
        return [value for each in inner for value in _values(each)]
    return [] if cell is None else [cell]


def _folded(value: object) -> str:
    return unicodedata.normalize("NFC", str(value)).casefold().replace("’", "'")
