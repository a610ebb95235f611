"""Puts a PDF's runs of text in reading order, column by column, as lines with indents and blank lines."""

import re
from collections import Counter
from itertools import groupby, pairwise
from statistics import median

from avatar.extractors.edition.paragraphs import CLOSERS
from avatar.extractors.edition.pdf_glyphs import SPACE, Run

Row = list[Run]  # on one line, from left to right
LEAST_ROWS = 4  # side by side, to show a gutter
LEAST_LETTERS = 14  # in a column's usual line; a table or a list of contents has fewer
MOST_COLUMNS = 4
MOST_BLANK_LINES = 8
APART = 1.25  # of the usual distance between lines


def page_texts(pages: list[list[Run]]) -> list[str]:
    known: set[int] = set()
    paged = [_rows(runs) for runs in pages]
    edges = Counter(_wording(row) for rows in paged for row in (*rows[:1], *rows[1:][-1:]))
    blocks = []
    for rows in paged:  # a running head or a page number belongs to no column
        head = len(rows) > 2 and (edges[_wording(rows[0])] > 1 or _stands_apart(rows[0], rows[1]))
        has_foot = len(rows) > 2 and (edges[_wording(rows[-1])] > 1 or _stands_apart(rows[-1], rows[-2]))
        foot = len(rows) - has_foot
        body = _blocks(rows[head:foot], known, MOST_COLUMNS)
        columns = [*filter(None, (rows[:head], *body, rows[foot:]))]
        blocks.append(columns if len(body) > 1 else [rows] * bool(rows))
    steps = sorted(b[0].y - a[0].y for page in blocks for block in page for a, b in pairwise(block))
    leading = max(0.1, steps[len(steps) // 4]) if steps else 1
    return [_text(page, leading) for page in blocks]


def _wording(row: Row) -> str:
    return re.sub(r"\d+", "0", _line(row))


def _stands_apart(row: Row, neighbour: Row) -> bool:
    is_prose = any(run.text.endswith(CLOSERS) and len(run.text) > LEAST_LETTERS for run in row)
    return abs(row[0].y - neighbour[0].y) > 1.8 * row[0].size and not is_prose


def _rows(runs: list[Run]) -> list[Row]:
    rows: list[Row] = []
    for run in sorted(runs, key=lambda each: each.y):
        if not rows or run.y - rows[-1][0].y > 0.55 * min(run.size, rows[-1][0].size) + 0.5:
            rows.append([])
        rows[-1].append(run)
    return [sorted(row, key=lambda each: each.left) for row in rows]


def _blocks(rows: list[Row], known: set[int], most: int) -> list[list[Row]]:
    """A line across the page ends the columns above it. `known` gathers the book's gutters."""
    gutter = _gutter(rows, known) if most > 1 else None
    if gutter is None:
        return [rows] if rows else []
    known.add(gutter)
    blocks = []
    for is_across, band in _bands(rows, gutter):
        if is_across:
            blocks.append(band)
        else:
            left, right = _sides(band, gutter)
            blocks += [*_blocks(left, known, 1), *_blocks(right, known, most - 1)]
    return blocks


def _gutter(rows: list[Row], known: set[int]) -> int | None:
    """Where the second column starts. A last page may have only a line or two there."""
    starts = Counter(round(run.left) for row in rows for run in row)
    for gutter, count in sorted(starts.most_common(8)):
        bands = [band for is_across, band in _bands(rows, gutter) if not is_across]
        left, right = _sides(longest := max(bands, key=len, default=[]), gutter)
        is_usual = gutter in known and len(longest) >= len(rows) - LEAST_ROWS
        if left and right and (is_usual or min(count, len(left), len(right)) >= LEAST_ROWS):
            letters = (median(sum(len(run.text) for run in row) for row in side) for side in (left, right))
            margin = min(row[0].left for row in left)
            is_filled = median(row[-1].right - margin for row in left) > 0.6 * (gutter - margin)
            if is_usual or (is_filled and min(letters) >= LEAST_LETTERS):
                return gutter
    return None


def _bands(rows: list[Row], gutter: int) -> list[tuple[bool, list[Row]]]:
    def is_across(row: Row) -> bool:
        return any(run.left < gutter - 1 and run.right > gutter - 2 for run in row)

    return [(kind, list(band)) for kind, band in groupby(rows, is_across)]


def _sides(band: list[Row], gutter: int) -> tuple[list[Row], list[Row]]:
    runs = [run for row in band for run in row]
    left = [run for run in runs if run.left < gutter - 1]
    return _rows(left), _rows([run for run in runs if run.left >= gutter - 1])


def _text(blocks: list[list[Row]], leading: float) -> str:
    lines: list[str] = []
    above: Row = []
    is_ended = False  # the column before stops short, as a paragraph does
    for block in blocks:
        starts, ends = sorted(row[0].left for row in block), sorted(row[-1].right for row in block)
        outliers = min(2, len(block) // 5)  # a running head and foot may be wider than the text
        margin, edge = starts[outliers], ends[-1 - outliers]
        for row in block:
            step = (row[0].y - above[0].y) / leading if above else 0
            blank = min(max(round(step) - 1, step > APART), MOST_BLANK_LINES) if step > 0 else is_ended
            indent = min(round(2 * (row[0].left - margin) / row[0].size), 60)
            lines += [*[""] * blank, " " * indent + _line(row)]
            above = row
        is_short = edge - above[-1].right > (edge - margin) / 4
        is_note = above[-1].size < 0.9 * median(row[-1].size for row in block)
        is_ended = is_note or (is_short and above[-1].text.endswith(CLOSERS))
    return "\n".join(lines)


def _line(row: Row) -> str:
    """Bold type is sometimes faked by drawing the same words twice."""
    return row[0].text + "".join(
        " " * (run.left - before.right > SPACE * run.size) + run.text
        for before, run in pairwise(row)
        if run.text != before.text or run.left - before.left > run.size / 4
    )
