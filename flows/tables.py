"""Writes the tables that follow from the text, the reading and the user's corrections. No model is asked.

They go in one revision, so a kill leaves either all the old ones or all the new.
"""

import threading
from collections import Counter

from avatar.flows.fingerprints import fingerprint
from avatar.flows.job import Job
from avatar.schemas.book import Book
from avatar.schemas.corrections import Corrections
from avatar.schemas.dialogue import CONFIDENT, Character, Dialogue, Line, Mention
from avatar.schemas.errors import AvatarError
from avatar.schemas.notes import ChapterSummary, SceneNotes
from avatar.schemas.reading import Reading
from avatar.schemas.story import Chunk, Fact, Scene
from avatar.store.book import DIALOGUE, INDEX_INPUTS, NOTES, TEXT
from avatar.store.corrections import read_corrections
from avatar.store.readings import Readings
from avatar.store.revision import Revision

# Finding speakers is pure Python. Taken in turn, one book's runs beside another's embedding.
_ATTRIBUTING = threading.Lock()


def corrections(job: Job) -> Corrections:
    return read_corrections(job.book) if job.book_id else Corrections()


def tables_fingerprint(job: Job) -> str:
    return fingerprint("dialogues", corrections(job), job.settings.review, Readings(job.book).fingerprint)


def attribute(job: Job, book: Book, reading: Reading) -> Dialogue:
    from avatar.extractors.dialogue import read_dialogue
    from avatar.extractors.dialogue.parsed_book import read_story

    try:
        previous = job.book.read(Character)
    except AvatarError:  # a first run, or a damaged table that is about to be replaced
        previous = []
    with _ATTRIBUTING:
        return read_dialogue(
            book,
            corrections(job),
            previous,
            reading,
            review=job.settings.review,
            parse=job.parse or read_story,
        )


def build_tables(job: Job, reading: Reading, *, under_way: bool = False) -> Revision:
    from avatar.extractors.annotated_book import AnnotatedBook
    from avatar.extractors.chunks import make_chunks
    from avatar.extractors.presence import correct_presence
    from avatar.extractors.reading.scenes import make_scenes

    book, revision = job.book.book(), job.revise()
    dialogue = attribute(job, book, reading)
    scenes = make_scenes(book, dialogue, reading)
    scenes = correct_presence(book.text, dialogue.characters, scenes, corrections(job).presence)
    job.annotated = AnnotatedBook(book, dialogue, scenes)
    revision.put_table(Line, dialogue.lines)
    revision.put_table(Character, dialogue.characters)
    revision.put_table(Mention, dialogue.mentions)
    revision.put_table(Scene, scenes)
    counts = Counter(characters=len(dialogue.characters), lines=len(dialogue.lines), scenes=len(scenes))
    counts["attributed"] = sum(line.speaker is not None for line in dialogue.lines)
    counts["confident"] = sum(
        line.speaker is not None and line.confidence >= CONFIDENT for line in dialogue.lines
    )
    facts = {"counts": counts, "dropped": dialogue.dropped, "warnings": dialogue.warnings}
    revision.finish("dialogues", tables_fingerprint(job), TEXT, DIALOGUE, **facts)
    if job.book.is_up_to_date("index"):
        step = revision.steps["index"]
        revision.put_table(Chunk, make_chunks(book, scenes))
        revision.finish(
            "index", step.fingerprint, INDEX_INPUTS, ["chunks.parquet"], model=step.model, counts=step.counts
        )
    if reading.chapters or "read" in revision.steps:
        put_notes(job, revision, reading, under_way=under_way)
    return revision


def put_notes(job: Job, revision: Revision, reading: Reading, *, under_way: bool = False) -> None:
    from avatar.extractors.reading.anchoring import without_later_names
    from avatar.extractors.reading.graph import make_graph
    from avatar.extractors.reading.notes import make_notes, make_summaries

    reading = without_later_names(job.annotated, reading)
    rows = make_notes(job.annotated, reading)
    revision.put_table(SceneNotes, rows)
    revision.put_table(ChapterSummary, make_summaries(job.annotated, rows, reading))
    revision.put_table(Fact, make_graph(job.annotated, reading, rows))
    counts = {
        "read_through": reading.read_through,
        "notes": sum(len(row.notes) for row in rows),
        "first_brief": min((each.chapter for each in reading.in_order if each.is_brief), default=0),
        "under_way": int(under_way),
    }
    dropped = sum((Counter(each.dropped) for each in reading.in_order), Counter[str]())
    origin = Readings(job.book).origin
    revision.forget("facts")  # a step of format 1, which wrote the same table
    revision.finish(
        "read", "", (*TEXT, *DIALOGUE), NOTES, model=origin and origin.model, counts=counts, dropped=dropped
    )
