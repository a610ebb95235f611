"""The lines that rules cannot judge, and the chapters that follow from a model's verdicts on them."""

import hashlib
from collections.abc import Iterable, Mapping
from itertools import pairwise

from avatar.extractors.edition.dates import date_in
from avatar.extractors.edition.ending import chapter_end
from avatar.extractors.edition.headings import LONGEST_TITLE, QUOTES, words_of
from avatar.extractors.edition.layout import Layout, Unit
from avatar.schemas.book import Candidate, Verdict

MOST_CANDIDATES = 600
LONGEST_LINE = 70
ABOVE, BELOW, EDGE = 100, 200, 1500  # characters shown around a line, and of an introduction or afterword


def possible_headings(layout: Layout) -> list[int]:
    """Short lines above prose; the likeliest, if they are many."""
    lines = [
        index
        for index, text in enumerate(layout.texts[:-1])
        if layout.prose(index + 1, index + 4) and any(map(str.isalnum, text))
        if not layout.is_prose[index]
        or (len(text) <= LONGEST_LINE and text[0] not in QUOTES + "—「『" and text[-1] not in '?!。"”’')
        if not layout.is_prose[index] or text[-1] != "." or layout.stands_out(index) or date_in(text)
    ]
    lines.sort(key=lambda index: (not layout.stands_out(index), layout.is_prose[index]))
    return sorted(lines[:MOST_CANDIDATES]) if len(lines) > 1 else []


def described(layout: Layout, lines: Iterable[int], edges: list[int]) -> list[Candidate]:
    return [
        Candidate(
            key=_key(layout, index),
            percent=100 * layout.size(0, index) // layout.size(0, len(layout)),
            above=" ".join(layout.texts[max(0, index - 2) : index])[
                -(EDGE // 3 if index in edges else ABOVE) :
            ],
            line=" ".join(layout.texts[index][:EDGE].split()),
            below=" ".join(layout.texts[index + 1 : index + 12])[: EDGE if index in edges else BELOW],
        )
        for index in sorted({*lines, *edges})
    ]


def with_verdicts(layout: Layout, units: list[Unit], verdicts: Mapping[str, Verdict]) -> list[Unit]:
    """The rules' chapters stand wherever no verdict says otherwise."""
    keys = (_key(layout, index) for index in range(len(layout)))
    judged = {index: verdicts[key] for index, key in enumerate(keys) if key in verdicts}
    own = {unit.start: unit for unit in units}
    for unit in units:  # a title below its number is part of that heading
        for index in range(unit.start + 1, unit.body):
            judged.pop(index, None)
    marks: dict[int, Verdict] = {**{unit.end: "matter" for unit in units}, **dict.fromkeys(own, "chapter")}
    for index, verdict in judged.items():
        is_mistaken = verdict == "chapter" and _is_paragraph(layout, index) and index not in own
        if verdict != "text" and not is_mistaken:
            marks[index] = verdict
        elif index != units[0].start:
            _run_on(layout, marks, index)
    starts = sorted(marks.keys() - {len(layout)})
    chosen = []
    for start, end in pairwise([*starts, len(layout)]):
        title, _, body, _ = own.get(start) or Unit(layout.line(start)[:LONGEST_TITLE], start, start + 1, end)
        if marks[start] == "chapter" and body < end and layout.prose(body, end):
            is_headed = judged.get(start) == "chapter"
            if is_headed and body == start < end - 1 and not _is_paragraph(layout, start):
                title, body = layout.line(start)[:LONGEST_TITLE], start + 1
            chosen.append(Unit(title, start, body, chapter_end(layout, body, end, is_last=False)))
    # Verdicts that would leave out much of the story are mistaken.
    kept, found = (sum(layout.prose(each.body, each.end) for each in some) for some in (chosen, units))
    return chosen if chosen and 2 * kept > found else units


def _is_paragraph(layout: Layout, index: int) -> bool:
    return layout.is_prose[index] and len(layout.texts[index]) > LONGEST_LINE


def _run_on(layout: Layout, marks: dict[int, Verdict], index: int) -> None:
    """The chapter above goes on through this paragraph, and through any ornament above it."""
    marks.pop(index, None)
    while index > 0 and not any(map(str.isalnum, layout.texts[index - 1])):
        index -= 1
        marks.pop(index, None)


def _key(layout: Layout, index: int) -> str:
    """Of the words alone, so that a verdict outlasts a change in the text above."""
    words = words_of(" ".join(text[:BELOW] for text in layout.texts[index : index + 2]))
    is_worded = any(map(str.isalnum, layout.texts[index]))
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16] if is_worded else ""
