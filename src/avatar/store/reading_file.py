"""A reading as a file that travels. What comes in is text from a stranger."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from avatar.console import printable
from avatar.files import decode
from avatar.schemas.errors import AvatarError
from avatar.schemas.reading import READING_VERSION, ChapterReading, Header, Reading
from avatar.store.anchors import Anchors
from avatar.store.book import digest
from avatar.store.copied_words import CopiedWords
from avatar.store.reading_records import STORED, Stored, anchored, as_line, as_stored, with_texts
from avatar.text.letters import letters_of

LARGEST_FILE = 30_000_000  # bytes
LONGEST_TEXT = 20_000  # characters in one field
SHIPPED = Path(__file__).with_name("shipped")
LEEWAY = 0.1  # of a book's words, between editions
NAMES_LEEWAY, MOST_NAMES = 0.05, 2000

_ASK_AGAIN = "Ask for a new copy, made with `avatar export BOOK --format reading`."


@dataclass(frozen=True)
class ReadingFile:
    path: Path
    header: Header
    records: list[Stored]
    digest: str

    def fitted(self, anchors: Anchors) -> Reading:
        """In this edition's text, all of it but for a few lost anchors."""
        put_back = CopiedWords(anchors).put_back
        records = [STORED.validate_python(with_texts(each.model_dump(), put_back)) for each in self.records]
        reading, chapters = (
            anchored(records, anchors),
            sum(isinstance(each, ChapterReading) for each in records),
        )
        name = f"{self.path} is a reading of {self.header.title[:80]!r}"
        if not reading.chapters:
            raise AvatarError(
                f"{name}, and none of its chapters is in this book. Give that book, divided into the same "
                "chapters, or leave out --reading."
            )
        if len(reading.chapters) < chapters or [*reading.chapters] != sorted(reading.chapters):
            raise AvatarError(
                f"{name}, but only {len(reading.chapters)} of its {chapters} chapters are in this book, "
                "whole and in order. Use an unabridged edition, or divide it anew with --heading."
            )
        if lacking := _names_lacking(reading, anchors):
            raise AvatarError(
                f"{name}, but this text lacks its names, such as {lacking[0][:60]!r}. Give the same book."
            )
        return reading


def _names_lacking(reading: Reading, anchors: Anchors) -> list[str]:
    """If there are more than editions differ by. A text may be the same but for its people."""
    book = "".join(each.stream for each in anchors.letters)
    cast = (one for each in reversed(reading.in_order) for one in each.cast if one.is_person and one.names)
    names = sorted({one.id: max(one.names, key=len) for one in cast}.values())[:MOST_NAMES]
    lacking = [name for name in names if letters_of(name) not in book]
    return lacking if len(lacking) > NAMES_LEEWAY * len(names) else []


def reading_as_file(header: Header, reading: Reading, anchors: Anchors) -> bytes:
    taken_out = CopiedWords(anchors).taken_out
    records = [as_stored(each, anchors) for each in reading.records]
    lines = [as_line(STORED.validate_python(with_texts(each.model_dump(), taken_out))) for each in records]
    return (
        header.model_copy(update={"records": len(lines)}).model_dump_json() + "\n" + "".join(lines)
    ).encode()


def open_reading(path: Path) -> ReadingFile:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise AvatarError(f"Cannot read {path}: {error.strerror}. Check the path after --reading.") from error
    if len(content) > LARGEST_FILE:
        raise AvatarError(f"{path} is oversized: no reading has {LARGEST_FILE // 10**6} MB. Check the file.")
    text = decode(content, ["utf-8", "utf-8-sig", "utf-16"]).replace("\r", "\n")
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    header = _header(path, lines[0] if lines else "")
    records = [_record(path, number, line) for number, line in enumerate(lines[1:], 2)]
    if len(records) != header.records:
        raise AvatarError(
            f"{path} is damaged: it has {len(records)} records of {header.records}. {_ASK_AGAIN}"
        )
    return ReadingFile(path, header, records, digest("\n".join(lines)))


def shipped_readings(words: int) -> list[ReadingFile]:
    """Those that may be of a book of this length."""
    found = []
    for path in sorted(SHIPPED.glob("*.jsonl")):
        with path.open(encoding="utf-8") as file:
            if abs(_header(path, file.readline()).words - words) <= LEEWAY * words:
                found.append(open_reading(path))
    return found


def _header(path: Path, line: str) -> Header:
    try:
        fields = json.loads(line)
        if fields["record"] == "reading" and fields["format_version"] > READING_VERSION:
            raise AvatarError(f"{path} was written by a newer Avatar. Upgrade Avatar to open it.")
        return Header.model_validate(with_texts(fields, printable))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise AvatarError(f"{path} is not a reading, or its first line is damaged. {_ASK_AGAIN}") from error


def _record(path: Path, number: int, line: str) -> Stored:
    def checked(text: str) -> str:
        if len(text) > LONGEST_TEXT:
            raise AvatarError(
                f"{path} is oversized: line {number} has a text of {len(text):,} characters. {_ASK_AGAIN}"
            )
        return printable(text)

    try:
        return STORED.validate_python(with_texts(STORED.validate_json(line).model_dump(), checked))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc'][1:]))} {fault['msg']}".strip()[:160]
        raise AvatarError(f"{path} is damaged at line {number} ({cause}). {_ASK_AGAIN}") from error
