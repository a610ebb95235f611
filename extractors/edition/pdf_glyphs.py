"""The runs of text that a PDF's pages draw, and where."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTFigure
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import stream_value

from avatar.extractors.edition.pages import SUPERSCRIPTS

# In ems.
SPACE = 0.17
WIDE_GAP = 0.8
RAISED = 0.2
DESCENT = 0.2
COST_OF_A_STREAM = 300  # in bytes, so that empty forms cannot multiply without end


@dataclass(slots=True)
class Run:
    """Words on one line, with no wide gap among them. `y` grows down the page."""

    text: str
    left: float
    right: float
    y: float
    size: float


class _Device(PDFPageAggregator):
    def handle_undefined_char(self, *_: object) -> str:
        return "\ufffd"


def page_runs(data: bytes, spend: Callable[[int], None]) -> Iterator[list[Run]]:
    """`spend` is told the size of a page or a form whenever it is drawn."""

    class Interpreter(PDFPageInterpreter):
        def execute(self, streams: Sequence[object]) -> None:
            spend(sum(COST_OF_A_STREAM + len(stream_value(each).get_data()) for each in streams))
            super().execute(streams)

    resources = PDFResourceManager()
    interpreter = Interpreter(resources, device := _Device(resources))
    for page in PDFPage.get_pages(io.BytesIO(data)):
        interpreter.process_page(page)
        yield _runs(_glyphs(device.get_result()))


def _glyphs(container: Any) -> Iterator[LTChar]:
    """Slanted text is a watermark or a note in the margin."""
    for each in container:
        if isinstance(each, LTFigure):
            yield from _glyphs(each)
        elif isinstance(each, LTChar) and abs(each.matrix[1]) < abs(each.matrix[0]) / 10 and each.size > 0:
            yield each


def _runs(glyphs: Iterator[LTChar]) -> list[Run]:
    runs: list[Run] = []
    is_spaced = False
    for glyph in glyphs:
        text, y, last = glyph.get_text(), -glyph.y0 - DESCENT * glyph.size, runs[-1] if runs else None
        if not text.strip():
            is_spaced = True
            continue
        em = max(glyph.size, last.size) if last else glyph.size
        if last and abs(y - last.y) < 0.6 * em and -em < (gap := glyph.x0 - last.right) < WIDE_GAP * em:
            if glyph.size < 0.9 * em and last.y - y > RAISED * em:
                text = text.translate(SUPERSCRIPTS)
            elif last.size < glyph.size and len(last.text) < 4:  # the run opened with a note's number
                is_raised = last.text.isdigit() and y - last.y > RAISED * em
                last.text = last.text.translate(SUPERSCRIPTS) if is_raised else last.text
                last.y, last.size, gap = y, glyph.size, em if is_raised else gap
            last.text += " " * (gap > SPACE * em or (is_spaced and gap > 0.05 * em)) + text
            last.right = glyph.x1
        else:
            runs.append(Run(text, glyph.x0, glyph.x1, y, glyph.size))
        is_spaced = False
    return runs
