"""Results on stdout. Book text and model output are printed as text, never as markup."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from avatar.console import note, printable

if TYPE_CHECKING:
    from avatar.schemas.book import Chapter
    from avatar.schemas.story import Evidence

stdout = Console(markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str | None = None) -> None:
    stdout.print(printable(text), style=style, soft_wrap=not stdout.is_terminal)


def say_sources(sources: Sequence["Evidence"], chapters: Sequence["Chapter"]) -> None:
    for source in sources:
        say(f"{source.chapter} ({chapters[source.chapter - 1].title}), {source.start}-{source.end}", "bold")
        say(" ".join(source.text.replace("_", "").split()) + "\n")


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Table

    drawn = Table(box=None, pad_edge=False)
    for column in columns:
        drawn.add_column(column, overflow="fold")
    for row in rows:
        drawn.add_row(*(Text(printable("" if cell is None else str(cell))) for cell in row))
    (stdout if stdout.is_terminal else Console(width=400)).print(drawn)


def show_rows(rows: Sequence[Mapping[str, object]], as_json: bool, if_empty: str) -> None:
    if as_json:
        print(json.dumps(rows))
    elif rows:
        table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        note(if_empty)


def one_line(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"
