"""Keeps the model's reading of each passage in a file of its own, so that none is ever read twice."""

from bisect import bisect_left

from pydantic import ValidationError

from avatar.files import replace_file
from avatar.schemas.book import Book
from avatar.schemas.notes import Reading
from avatar.schemas.record import Span
from avatar.store.book import BookFiles, digest


class Readings:
    def __init__(self, files: BookFiles, book: Book) -> None:
        self.folder, self.book = files.readings, book

    def save(self, reading: Reading) -> None:
        replace_file(self.folder / self._name(reading, reading.model), reading.model_dump_json())

    def saved(self, model: str | None = None, *, only: bool = False) -> list[Reading]:
        """Those that still fit the text, in order and without overlap. This model's come first."""
        found = []
        for path in sorted(self.folder.glob("*.json")):
            try:
                reading = Reading.model_validate_json(path.read_bytes())
            except ValidationError:  # damaged, so that passage is read again
                continue
            if path.name == self._name(reading, reading.model) and self._is_in_its_chapter(reading):
                found.append(reading)
        kept: list[Reading] = []
        for reading in sorted(found, key=lambda each: (each.model != model, each.start)):
            place = bisect_left(kept, reading.end, key=lambda each: each.start)
            if (reading.model == model or not only) and (not place or kept[place - 1].end <= reading.start):
                kept.insert(place, reading)
        return kept

    def _name(self, passage: Span, model: str) -> str:
        return f"{digest(repr([model, passage.start, self.book.text[passage.start : passage.end]]))}.json"

    def _is_in_its_chapter(self, reading: Reading) -> bool:
        chapters = self.book.chapters[reading.chapter - 1 : reading.chapter]
        return any(each.start <= reading.start and reading.end <= each.end for each in chapters)
