"""CSV in which a book's words stay words."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence

from avatar.console import printable

FORMULA = re.compile(r"[\t\n]|\s*[-=+@＝＋－＠]")


def to_csv(columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    # Text is always quoted, since some spreadsheets also split at semicolons and tabs.
    csv.writer(text, lineterminator="\n").writerow(columns)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_cell(row[column]) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    text = printable(value)  # first, since a control character could hide a formula's sign
    return f"'{text}" if FORMULA.match(text) else text
