"""A book's reading, as a file for anyone who has the book."""

from avatar.schemas.book import Chapter
from avatar.schemas.errors import AvatarError
from avatar.schemas.reading import Header, Reading
from avatar.store.anchors import Anchors
from avatar.store.book import BookFiles
from avatar.store.headings import saved_verdicts
from avatar.store.old_reading import has_old_notes, old_reading
from avatar.store.reading_file import reading_as_file
from avatar.store.readings import Readings


def reading_file(files: BookFiles) -> bytes:
    manifest, store = files.manifest, Readings(files)
    if manifest.parts:
        books = ", ".join(part.book for part in manifest.parts)
        raise AvatarError(f"{files.id} is a series. Export the reading of each of its books: {books}.")
    files.require("chapters")
    anchors = Anchors(files.text(), files.read(Chapter))
    is_old = store.origin is None and has_old_notes(files)
    reading = Reading({each.chapter: each for each in old_reading(files)}) if is_old else store.load(anchors)
    if not reading.chapters:
        raise AvatarError(f"No model has read {files.id} yet. Run `avatar ingest {files.id}`.")
    header = Header(
        title=manifest.title,
        author=manifest.author,
        language=manifest.language,
        words=manifest.steps["chapters"].counts["words"],
        model=reading.in_order[0].model,
        headings=saved_verdicts(files),
    )
    return reading_as_file(header, reading, anchors)
