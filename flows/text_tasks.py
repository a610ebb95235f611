"""The stages that need no language model: chapters, dialogues and index."""

from avatar.console import note
from avatar.flows.headings import is_undivided, verdicts_for
from avatar.flows.job import Job
from avatar.flows.recipes import recipe
from avatar.flows.sources import new_id, read_source, source_file
from avatar.flows.tables import build_tables, tables_recipe
from avatar.hub import model_folder
from avatar.schemas.book import Book, Chapter
from avatar.schemas.manifest import Manifest
from avatar.schemas.story import Chunk, Scene
from avatar.store.book import INDEX_INPUTS, TEXT, digest
from avatar.store.corrections import add_correction, read_corrections
from avatar.store.embedding import RERANKING_MODEL, Embedder
from avatar.store.index import VectorIndex, is_indexed, remove_indexes
from avatar.store.readings import Readings
from avatar.store.revision import Revision
from avatar.text.prose import count_words
from avatar.text.windows import windows


def _chapters_recipe(job: Job, source_hash: str) -> str:
    return recipe(chapters, source_hash, job.settings.heading, job.settings.language)


def chapters_due(job: Job) -> bool:
    if not job.is_known:
        return True
    if source_file(job) is None:  # the file was moved; what was made from it still serves
        now, was = job.settings, job.book.manifest.settings
        return not job.book.holds("chapters") or (now.heading, now.language) != (was.heading, was.language)
    made = _chapters_recipe(job, digest(read_source(job)[0]))
    return not job.is_done("chapters", made) or is_undivided(job)


def split_source(job: Job) -> tuple[Book, str]:
    """The book and its source's hash. The job keeps them, so that checking a file first costs nothing."""
    from avatar.extractors.edition import read_book

    if job.parsed is None:
        content, name = read_source(job)
        job.parsed = read_book(content, name, job.settings.heading, job.settings.language), digest(content)
    return job.parsed


def _judged(job: Job, book: Book, source_hash: str) -> Book:
    from avatar.extractors.edition import read_book

    if job.settings.heading is None and (verdicts := verdicts_for(job, book, source_hash)):
        return read_book(*read_source(job), language=book.language, verdicts=verdicts)
    return book


def chapters(job: Job) -> None:
    book, source_hash = split_source(job)
    job.parsed = None  # a run may hold many jobs
    with job.workspace.alone("new ids", quietly=True):  # two editions may want the same one
        if job.book_id is None:
            job.claim(new_id(job, book.title, source_hash))
        files, book = job.book, _judged(job, book, source_hash)
        manifest = Manifest(
            book=files.id,
            title=book.title,
            author=book.author,
            language=book.language,
            source=job.source,
            source_hash=source_hash,
            settings=job.settings,
            steps=files.manifest.steps if files.exists else {},
        )
        revision = Revision(files, manifest)
        revision.put_text(book.text)
        revision.put_table(Chapter, book.chapters)
        counts = {"chapters": len(book.chapters), "words": count_words(book.text)}
        counts |= {"doubtful_lines": len(book.candidates)} if book.candidates else {}
        made = _chapters_recipe(job, manifest.source_hash)
        revision.finish(
            "chapters",
            made,
            (),
            TEXT,
            counts=counts,
            dropped=book.dropped,
            left_out=book.left_out,
            warnings=book.warnings,
        )
        job.workspace.note_source(job.source, files.id)
        revision.save()


def dialogues_due(job: Job) -> bool:
    return not job.is_done("dialogues", tables_recipe(job))


def dialogues(job: Job) -> None:
    note(f"Finding the cast and the speakers of {job.book_id}")
    revision = build_tables(job, Readings(job.book).load(job.anchors))
    for entry in job.shelved.entries:  # kept with the user's own, so that later runs have them too
        if entry not in read_corrections(job.book).entries:
            add_correction(job.book, entry)
    revision.save()


def _index_recipe(job: Job) -> str:
    return recipe(index, job.embedding_model)


def index_due(job: Job) -> bool:
    embedder = Embedder(job.embedding_model)
    return not (job.is_done("index", _index_recipe(job)) and is_indexed(job.book, embedder))


def index(job: Job) -> None:
    from avatar.extractors.chunks import make_chunks

    book, embedder = job.book.book(), Embedder(job.embedding_model)
    earlier = job.book.manifest.steps.get("index")
    if earlier and earlier.recipe != _index_recipe(job):
        remove_indexes(job.book)
    if not is_indexed(job.book, embedder):  # vectors do not depend on the cast, so a correction keeps them
        note(f"Indexing {job.book_id}")
        model_folder(RERANKING_MODEL)  # fetched now, so that search works offline later
        VectorIndex(job.book, embedder, book.text, windows(book.text, book.chapters)).build()
    chunks = make_chunks(book, job.book.read(Scene))
    revision = job.revise()
    revision.put_table(Chunk, chunks)
    facts = {"model": embedder.name, "counts": {"chunks": len(chunks)}}
    revision.finish("index", _index_recipe(job), INDEX_INPUTS, ["chunks.parquet"], **facts)
    revision.save()
