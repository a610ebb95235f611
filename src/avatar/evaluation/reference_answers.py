"""Questions from a file, with their reference answers. Files are CSV, as a spreadsheet saves it."""

import csv
import io
import math
from collections.abc import Sequence
from pathlib import Path

from avatar.evaluation.trials import Item
from avatar.files import read_saved
from avatar.schemas.errors import AvatarError
from avatar.text.prose import stems


def read_items(path: Path) -> list[tuple[Item, float]]:
    """Each with the chapter in which the character learns its answer; 0 if that is not given."""
    items: list[tuple[Item, float]] = []
    for row in read_sheet(path, ["question", "answer"]):
        question, chapter = row.get("question", ""), row.get("chapter", "").removesuffix(".0") or "0"
        answers = [each.strip() for each in row.get("answer", "").split("|") if each.strip()]
        if not question or not answers:
            raise AvatarError(
                f"{path} has a row without its question or answer: {[*row.values()]}. Give both."
            )
        if not chapter.isdecimal() and chapter.lower() != "never":
            raise AvatarError(
                f"{path} has the chapter {chapter!r} for {question!r}. Give a number, never, or nothing."
            )
        item = Item(question=question, answers=answers, character=row.get("character", ""))
        if any(item.label == each.label for each, _ in items):
            raise AvatarError(f"{path} asks {question!r} twice. Keep one row, with | between its answers.")
        items.append((item, int(chapter) if chapter.isdecimal() else math.inf))
    if not items:
        raise AvatarError(f"{path} has no questions. Add a row for each, below the header.")
    return items


def contains_answer(reply: str, item: Item) -> bool:
    """Whether it holds half of the words that an answer adds to the question."""
    keys = ({*stems(answer)} - {*stems(item.question)} for answer in item.answers)
    return any(key and 2 * len(key & {*stems(reply)}) >= len(key) for key in keys)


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
