"""CSV in which a book's words stay words."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence

FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")


def to_csv(columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    # Text is always quoted, since some spreadsheets also split at semicolons and tabs.
    csv.writer(text, lineterminator="\n").writerow(columns)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_cell(row[column]) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
