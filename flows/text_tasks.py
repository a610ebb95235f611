"""The stages that need no language model: chapters, dialogues and index."""

from avatar.console import note
from avatar.flows.fingerprints import fingerprint
from avatar.flows.headings import is_undivided, judged
from avatar.flows.job import Job
from avatar.flows.sources import new_id, read_source, source_file, split_source
from avatar.flows.tables import build_tables, tables_fingerprint
from avatar.flows.versions import carry_over, compare, explain_keeping, find_version, is_new_text, title_for
from avatar.hub import model_folder
from avatar.schemas.book import Book, Chapter
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import Manifest
from avatar.schemas.story import Chunk, Scene
from avatar.store.book import INDEX_INPUTS, TEXT, digest
from avatar.store.embedding import RERANKING_MODEL, Embedder
from avatar.store.index import VectorIndex, is_indexed, remove_indexes
from avatar.store.readings import Readings
from avatar.store.revision import Revision
from avatar.text.prose import count_words
from avatar.text.windows import windows


def _chapters_fingerprint(job: Job, source_hash: str) -> str:
    return fingerprint("chapters", source_hash, job.settings.heading, job.settings.language)


def _is_split_otherwise(job: Job) -> bool:
    now, was = job.settings, job.book.manifest.settings
    return (now.heading, now.language) != (was.heading, was.language)


def chapters_due(job: Job) -> bool:
    if not job.is_known:
        return True
    if source_file(job) is None:  # the file was moved; what was made from it still serves
        return not job.book.is_up_to_date("chapters") or _is_split_otherwise(job)
    made = _chapters_fingerprint(job, digest(read_source(job)[0]))
    return not job.is_done("chapters", made) or is_undivided(job)


def chapters(job: Job) -> None:
    """A text takes the place of a stored one only if nothing is lost by that."""
    if job.book_id is None:
        with job.workspace.alone("new ids", quietly=True):  # two editions may want the same one
            if (known := find_version(job)) is None:
                job.claim(new_id(job, *split_source(job)))
                _split(job, judged(job)).save()
                return
        settings = job.settings
        job.claim(known)
        job.parsed = job.parsed if job.settings == settings else None
    change, relation = compare(job) if is_new_text(job) else (None, "same")
    if relation == "other" and job.is_found_by_source:  # another book was saved under its file's name
        job.let_go()
        chapters(job)
    elif relation in ("older", "partial", "other"):
        explain_keeping(job, relation)
        _keep_text(job)
    else:
        revision = _split(job, book := judged(job))
        if change:
            carry_over(job.book, change.with_text(book), revision)
        revision.save()


def _keep_text(job: Job) -> None:
    """The run goes on as if the book had been named."""
    job.workspace.note_source(job.source, job.book_id)
    stored, is_own = job.book.manifest, job.source == job.book.manifest.source
    job.source, job.parsed, job.is_found_by_source = stored.source, None, False
    if not is_own and chapters_due(job):
        chapters(job)
    elif _is_split_otherwise(job):
        raise AvatarError(f"{job.book_id} cannot be divided anew without its whole text. Give that file.")


def _split(job: Job, book: Book) -> Revision:
    source_hash, files = split_source(job)[1], job.book
    job.parsed = None  # a run may hold many jobs
    manifest = Manifest(
        book=files.id,
        title=title_for(job, book),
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
    revision.finish(
        "chapters",
        _chapters_fingerprint(job, source_hash),
        (),
        TEXT,
        counts=counts,
        dropped=book.dropped,
        left_out=book.left_out,
        warnings=book.warnings,
    )
    job.workspace.note_source(job.source, files.id)
    return revision


def dialogues_due(job: Job) -> bool:
    return not job.is_done("dialogues", tables_fingerprint(job))


def dialogues(job: Job) -> None:
    note(f"Finding the cast and the speakers of {job.book_id}")
    build_tables(job, Readings(job.book).load(job.anchors)).save()


def _index_fingerprint(job: Job) -> str:
    return fingerprint("index", job.embedding_model)


def index_due(job: Job) -> bool:
    embedder = Embedder(job.embedding_model)
    return not (job.is_done("index", _index_fingerprint(job)) and is_indexed(job.book, embedder))


def index(job: Job) -> None:
    from avatar.extractors.chunks import make_chunks

    book, embedder = job.book.book(), Embedder(job.embedding_model)
    earlier = job.book.manifest.steps.get("index")
    if earlier and earlier.fingerprint != _index_fingerprint(job):
        remove_indexes(job.book)
    if not is_indexed(job.book, embedder):  # vectors do not depend on the cast, so a correction keeps them
        note(f"Indexing {job.book_id}")
        model_folder(RERANKING_MODEL)  # fetched now, so that search works offline later
        VectorIndex(job.book, embedder, book.text, windows(book.text, book.chapters)).build()
    chunks = make_chunks(book, job.book.read(Scene))
    revision = job.revise()
    revision.put_table(Chunk, chunks)
    facts = {"model": embedder.name, "counts": {"chunks": len(chunks)}}
    revision.finish("index", _index_fingerprint(job), INDEX_INPUTS, ["chunks.parquet"], **facts)
    revision.save()
