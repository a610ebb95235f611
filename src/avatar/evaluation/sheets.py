"""Reads a CSV file as a spreadsheet saves it."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from avatar.files import read_saved
from avatar.schemas.errors import AvatarError


def read_sheet(path: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    """The rows below the one that names these columns, by lower-case column name."""
    text = read_saved(path)
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ([cell.strip() for cell in row] for row in reader)
        try:
            for row in rows:
                if {*map(str.lower, columns)} <= {*(header := [cell.lower() for cell in row])}:
                    return [dict(zip(header, cells, strict=False)) for cells in rows if any(cells)]
        except csv.Error:
            continue
    names = " and ".join(f'"{each}"' for each in columns)
    raise AvatarError(f"{path} has no columns {names}. Save the sheet as CSV, with its first row.")
