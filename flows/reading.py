"""The stages that need no language model: chapters, dialogues and index."""

from collections import Counter

from avatar.console import note
from avatar.files import replace_file
from avatar.flows.job import Job, recipe
from avatar.flows.sources import new_id, read_source, source_file
from avatar.hub import model_folder
from avatar.llm.remembering import Remembering
from avatar.llm.select import select_model
from avatar.schemas.book import Book, Chapter
from avatar.schemas.corrections import Corrections, parse_corrections
from avatar.schemas.dialogue import CONFIDENT, Character, Dialogue, Line, Mention
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import Manifest
from avatar.schemas.story import Chunk, Scene
from avatar.store.book import DIALOGUE, TEXT, digest
from avatar.store.embedding import RERANKING_MODEL, Embedder
from avatar.store.index import VectorIndex
from avatar.text.windows import windows


def _chapters_recipe(job: Job, source_hash: str) -> str:
    return recipe(["extractors/edition/**/*"], source_hash, job.settings.heading)


def chapters_due(job: Job) -> bool:
    if not job.is_known:
        return True
    if source_file(job) is None:  # the file was moved; what was made from it still serves
        return not job.book.holds("chapters") or job.settings.heading != job.book.manifest.settings.heading
    return not job.is_done("chapters", _chapters_recipe(job, digest(read_source(job)[0])))


def split_source(job: Job) -> Book:
    from avatar.extractors.edition import read_book

    return read_book(*read_source(job), job.settings.heading)


def chapters(job: Job) -> None:
    book, (content, _) = split_source(job), read_source(job)
    job.book_id = job.book_id or new_id(job, book.title, content)
    files = job.book
    manifest = Manifest(
        book=files.id,
        title=book.title,
        author=book.author,
        source=job.source,
        source_hash=digest(content),
        settings=job.settings,
        steps=files.manifest.steps if files.exists else {},
    )
    replace_file(files.folder / "text.txt", book.text)
    files.write(Chapter, book.chapters)
    files.save_manifest(manifest)
    counts = {"chapters": len(book.chapters), "words": len(book.text.split())}
    made = _chapters_recipe(job, manifest.source_hash)
    job.finish("chapters", made, (), TEXT, counts=counts, dropped=book.dropped, warnings=book.warnings)


def corrections(job: Job) -> Corrections:
    if job.book_id is None or not (path := job.book.corrections).is_file():
        return Corrections()
    content = path.read_bytes()
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
        return parse_corrections(text.replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeDecodeError as error:
        raise AvatarError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    except AvatarError as error:
        raise AvatarError(f"{path}: {error}") from error


def _dialogues_recipe(job: Job) -> str:
    code = [
        "extractors/dialogue/**/*",
        "extractors/scenes.py",
        "extractors/spans.py",
        "extractors/tellings.py",
    ]
    return recipe(code, corrections(job), job.settings.review_llm)


def dialogues_due(job: Job) -> bool:
    return not job.is_done("dialogues", _dialogues_recipe(job))


def attribute(job: Job, book: Book) -> Dialogue:
    from avatar.extractors.dialogue import read_dialogue

    try:
        previous = job.book.read(Character)
    except AvatarError:  # a first run, or a damaged table that is about to be replaced
        previous = []
    return read_dialogue(book, corrections(job), previous)


def dialogues(job: Job) -> None:
    from avatar.extractors.scenes import find_scenes
    from avatar.extractors.tellings import with_tellings

    note("Finding the cast and the speakers")
    files, book = job.book, job.book.book()
    dialogue = attribute(job, book)
    reviewer = select_model(job.settings.review_llm or "none")
    if reviewer:
        from avatar.extractors.dialogue.review import review_doubtful

        dialogue = review_doubtful(book, dialogue, Remembering(reviewer, files.answers))
    scenes = with_tellings(book, dialogue, find_scenes(book, dialogue))
    files.write(Line, dialogue.lines)
    files.write(Character, dialogue.characters)
    files.write(Mention, dialogue.mentions)
    files.write(Scene, scenes)
    counts = Counter(characters=len(dialogue.characters), lines=len(dialogue.lines), scenes=len(scenes))
    counts["attributed"] = sum(line.speaker is not None for line in dialogue.lines)
    counts["confident"] = sum(
        line.speaker is not None and line.confidence >= CONFIDENT for line in dialogue.lines
    )
    if reviewer:
        counts.update(vars(reviewer.usage))
    facts = {"counts": counts, "dropped": dialogue.dropped, "warnings": dialogue.warnings}
    job.finish("dialogues", _dialogues_recipe(job), TEXT, DIALOGUE, model=reviewer and reviewer.name, **facts)


def _vectors(job: Job) -> VectorIndex:
    return VectorIndex(job.book, Embedder(job.settings.embedding_model))


def _index_recipe(job: Job) -> str:
    return recipe(["extractors/chunks.py"], job.settings.embedding_model)


def index_due(job: Job) -> bool:
    return not (job.is_done("index", _index_recipe(job)) and _vectors(job).is_built)


def index(job: Job) -> None:
    from avatar.extractors.chunks import make_chunks

    book, vectors = job.book.book(), _vectors(job)
    if not vectors.is_built:  # vectors depend on the text alone, so a corrected cast keeps them
        note("Indexing the text")
        model_folder(RERANKING_MODEL)  # fetched now, so that search works offline later
        vectors.build(book.text, windows(book.text, book.chapters))
    chunks = make_chunks(book, job.book.read(Scene))
    job.book.write(Chunk, chunks)
    facts = {"model": vectors.embedder.name, "counts": {"chunks": len(chunks)}}
    job.finish("index", _index_recipe(job), (*TEXT, "scenes.parquet"), ["chunks.parquet"], **facts)
