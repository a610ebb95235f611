"""`avatar inspect`."""

import json
import sys
from collections.abc import Sequence
from typing import Annotated, Any

from typer import Argument, Option

from avatar.cli.options import DEFAULT_USER, BookArgument, Json, User, open_book
from avatar.cli.output import one_line, table
from avatar.cli.place import confirm_whole_book
from avatar.console import note
from avatar.schemas.errors import AvatarError

SHOWN_ROWS = 20
CELL_WIDTH = 70

TableName = Annotated[str | None, Argument(metavar="[TABLE]", help="Such as chapters or dialogues.")]
Where = Annotated[
    list[str] | None,
    Option(metavar="TEST", help="Such as 'chapter=3', 'confidence<0.7' or 'text~key'. Repeat it to narrow."),
]
Columns = Annotated[str, Option(metavar="A,B", help="The columns to show.", show_default=False)]
Sort = Annotated[str | None, Option(metavar="COLUMN", help="With - before it, the highest first.")]
Limit = Annotated[
    int | None, Option(min=1, help=f"How many rows. Default: {SHOWN_ROWS}; all in CSV or JSON.")
]
Csv = Annotated[bool, Option("--csv", help="Print CSV.")]


def inspect(
    book: BookArgument,
    name: TableName = None,
    where: Where = None,
    columns: Columns = "",
    sort: Sort = None,
    limit: Limit = None,
    as_csv: Csv = False,
    as_json: Json = False,
    user: User = DEFAULT_USER,
) -> None:
    """Show how well a book was read, or one of its tables. This shows the whole book."""
    from avatar.cli.health import show_health
    from avatar.inspection.health import check_health
    from avatar.inspection.spreadsheet import to_csv
    from avatar.inspection.tables import read_table, select

    if as_csv and as_json:
        raise AvatarError("Both --csv and --json were given. Choose one.")
    files = open_book(book)
    if name is None and (where or columns or sort or limit or as_csv):
        raise AvatarError(f"Those options need a table. Name one: `avatar inspect {files.id} dialogues`.")
    confirm_whole_book(files, user)
    if name is None:
        health = check_health(files)
        if as_json:
            print(json.dumps(health.model_dump(), indent=2))
        else:
            show_health(health)
        return
    whole = read_table(files, name.lower().removesuffix(".parquet"))
    shown, rows = select(whole, where or [], sort, [each for each in columns.split(",") if each.strip()])
    if as_json:
        print(json.dumps(rows[:limit]))
    elif as_csv:
        sys.stdout.write(to_csv(shown, rows[:limit]))
    else:
        _print_table(shown, rows, limit or SHOWN_ROWS)
    if where and not rows:
        note(f"None of the {len(whole):,} rows fits. = wants the whole value, and ~ any part of it.")


def _print_table(columns: Sequence[str], rows: Sequence[dict[str, Any]], limit: int) -> None:
    table(columns, ([one_line(_brief(cell), CELL_WIDTH) for cell in row.values()] for row in rows[:limit]))
    if len(rows) > limit:
        note(f"{limit:,} of {len(rows):,} rows. See more with --limit, --csv or --json.")


def _brief(cell: Any) -> str:
    """Of a nested record, the words that a person would look for."""
    if isinstance(cell, list):
        return ", ".join(map(_brief, cell))
    if isinstance(cell, dict):
        return next((cell[key] for key in ("name", "description", "text", "listener") if cell.get(key)), "")
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return "" if cell is None else str(cell)
