"""Writes a series as a book of its own, from the tables of its books."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel

from avatar.extractors.series.joined_cast import join_casts
from avatar.extractors.series.joined_profile import join_profiles
from avatar.extractors.series.shifting import Shift
from avatar.flows.characters import INPUTS, stored
from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import Character, Line, Mention
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import Manifest, Part
from avatar.schemas.notes import ChapterSummary, SceneNotes
from avatar.schemas.profile import Profile
from avatar.schemas.story import Chunk, Fact, Scene
from avatar.store.book import ARC, DIALOGUE, NOTES, TEXT, BookFiles, digest
from avatar.store.corrections import read_corrections
from avatar.store.embedding import Embedder
from avatar.store.index import VectorIndex, is_indexed, stored_vectors
from avatar.store.revision import Revision
from avatar.text.prose import count_words
from avatar.text.windows import windows

Row = TypeVar("Row", bound=BaseModel)


def series_fingerprint(files: BookFiles, books: Sequence[BookFiles]) -> str:
    return digest(repr([read_corrections(files), *(book.manifest for book in books)]))


def write_series(files: BookFiles, books: Sequence[BookFiles], name: str) -> None:
    """The caller must be the only writer of the series."""
    for book in books:
        book.require("chapters", "dialogues", "index")
    made, shifts = series_fingerprint(files, books), _shifts(books)
    corrections = read_corrections(files)
    if len(corrections.entries) > len(corrections.merge) + len(corrections.rename):
        raise AvatarError(
            f"{files.id} is a series, which takes only merges and renames. "
            f"Make other corrections in its books: {', '.join(book.id for book in books)}."
        )
    casts = [
        [shift(each) for each in book.read(Character)] for book, shift in zip(books, shifts, strict=True)
    ]
    people = join_casts(casts, corrections, files.read(Character) if files.is_up_to_date("dialogues") else [])
    for person, members in people:
        for number, member in members:
            shifts[number].names[member.name] = person.name
            shifts[number].ids[member.character_id] = person.character_id

    def joined(record: type[Row], step: str = "chapters") -> list[Row]:
        held = (pair for pair in zip(books, shifts, strict=True) if pair[0].is_up_to_date(step))
        return [shift(row) for book, shift in held for row in book.read(record)]

    text, titles = "".join(book.text() for book in books), [book.manifest.title for book in books]
    chapters = [
        shift(each).model_copy(update={"title": f"{title}, {each.title}"})
        for book, shift, title in zip(books, shifts, titles, strict=True)
        for each in book.read(Chapter)
    ]
    parts = [
        Part(book=book.id, chapters=len(book.read(Chapter)), ids={new: old for old, new in shift.ids.items()})
        for book, shift in zip(books, shifts, strict=True)
    ]
    first = books[0].manifest
    manifest = Manifest(
        book=files.id,
        title=name,
        author=first.author,
        language=first.language,
        source=f"series:{files.id}",
        source_hash=made,
        settings=first.settings,
        parts=parts,
    )
    revision = Revision(files, manifest)
    revision.put_text(text)
    revision.put_table(Chapter, chapters)
    revision.finish(
        "chapters", made, (), TEXT, counts={"chapters": len(chapters), "words": count_words(text)}
    )
    names = {(number, each.name): person.name for person, members in people for number, each in members}
    cast = [
        one.model_copy(update={"same_as": names.get((members[0][0], one.same_as or ""))})
        for one, members in people
    ]
    revision.put_table(Character, cast)
    for record, step in ((Line, "dialogues"), (Mention, "dialogues"), (Scene, "dialogues"), (Chunk, "index")):
        revision.put_table(record, joined(record, step))
    for noted in (SceneNotes, ChapterSummary, Fact):
        revision.put_table(noted, joined(noted, "read"))
    revision.finish("dialogues", made, TEXT, DIALOGUE, counts={"characters": len(cast)})
    revision.finish("index", made, TEXT, ["chunks.parquet"])
    counts = {"read_through": _read_through(books, parts), "under_way": 0}
    revision.finish("read", made, INPUTS, NOTES, counts=counts)

    profiles = [
        join_profiles(found, person, files.id)
        for person, members in people
        if (found := [shifts[n](p) for n, each in members if (p := _profile(books[n], each.character_id))])
    ]
    for profile in profiles:
        revision.put_profile(profile)
        for stage in ("profile", "arc"):
            revision.finish(f"{stage}:{profile.character_id}", made, (*INPUTS, *NOTES), ())
    revision.put_arc_tables(profiles)
    revision.finish("arc", made, (*INPUTS, *NOTES), ARC)
    revision.save()
    embedder = Embedder(first.embedding_model)
    if not is_indexed(files, embedder):
        known = {document: row for book in books for document, row in stored_vectors(book, embedder).items()}
        VectorIndex(files, embedder, text, windows(text, chapters)).build(known)


def _profile(book: BookFiles, character_id: str) -> Profile | None:
    return stored(book, character_id) if book.is_up_to_date(f"profile:{character_id}", TEXT) else None


def _shifts(books: Sequence[BookFiles]) -> list[Shift]:
    shifts, sizes = [], (0, 0, 0, 0)
    for book in books:
        shifts.append(Shift(*sizes, names={}, ids={}))
        turns = max((line.turn + 1 for line in book.read(Line)), default=0)
        more = len(book.text()), len(book.read(Chapter)), len(book.read(Scene)), turns
        sizes = sizes[0] + more[0], sizes[1] + more[1], sizes[2] + more[2], sizes[3] + more[3]
    return shifts


def _read_through(books: Sequence[BookFiles], parts: Sequence[Part]) -> int:
    """Up to the first gap. Notes beyond it are used all the same."""
    through = 0
    for book, part in zip(books, parts, strict=True):
        through += book.read_through
        if book.read_through < part.chapters:
            break
    return through
