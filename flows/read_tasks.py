"""The `read` stage: the model's notes on each scene, and the summaries, ties and facts made from them."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from avatar.console import note, progress, track
from avatar.flows.characters import INPUTS, chosen, first_profile, stored
from avatar.flows.job import Job
from avatar.flows.recipes import recipe
from avatar.llm.cache import CachedModel
from avatar.schemas.dialogue import Character
from avatar.schemas.notes import ChapterSummary, Reading, SceneNotes
from avatar.schemas.record import Span
from avatar.schemas.story import Fact
from avatar.store.book import NOTES, TEXT
from avatar.store.embedding import Embedder
from avatar.store.readings import Readings
from avatar.store.revision import Revision
from avatar.story.note_search import note_vectors
from avatar.story.view import Story

if TYPE_CHECKING:
    from avatar.extractors.annotated_book import AnnotatedBook
    from avatar.extractors.notes.knowledge import Knowledge

SECONDS_BETWEEN_SAVES = 60  # of the tables. Each passage's reading is saved at once.
WORK_PER_SAVE = 15  # times as long as the last save took, so that a huge book does not spend its time saving


def read_due(job: Job) -> bool:
    if not job.is_done("read", recipe(read)):
        return True
    step = job.book.manifest.steps["read"]
    if not job.model:
        return False
    is_other_model = job.names_a_model and step.model != job.model.name
    return is_other_model or not step.counts["summarised"] or step.counts["read_through"] < job.last_to_read


def readings_to_keep(job: Job, store: Readings) -> list[Reading]:
    """Notes stay with the book, unless another model is asked for by name."""
    if job.model and job.names_a_model:
        return store.saved(job.model.name, only=True)
    step = job.book.manifest.steps.get("read")
    return store.saved(step.model if step else None)


def read(job: Job) -> None:
    from avatar.extractors.notes.passages import unread_passages
    from avatar.extractors.notes.reader import read_passages

    annotated = job.annotated()
    store = Readings(job.book, annotated.book)
    readings = readings_to_keep(job, store)
    unread = list(unread_passages(annotated, readings))
    tables = _Tables(job, annotated)
    for reading in track(readings, f"Checking the notes on {job.book_id}") if readings else ():
        tables.digester.notebook.add(reading)
    wanted = [each for each in unread if each.chapter <= job.last_to_read]
    if job.model and wanted:
        tables.save_for_now(readings, unread)
        note(f"Reading {job.book_id} with {job.model.name}. You can chat meanwhile, or stop and resume.")
        with progress(f"Reading {job.book_id}", len(wanted)) as advance:
            for passage, answer in read_passages(annotated, wanted, job.model):
                if answer:
                    store.save(answer)
                    readings.append(answer)
                    tables.digester.notebook.add(answer)  # now, so that the time left includes the checks
                else:
                    tables.failures["the model gave no usable notes"] += 1
                unread.remove(passage)
                tables.save_for_now(readings, unread)
                advance()
    tables.save(readings, unread)
    if readings:  # now, so that a first chat does not wait for them
        note_vectors(Story(job.book), Embedder())


class _Tables:
    def __init__(self, job: Job, annotated: "AnnotatedBook") -> None:
        from avatar.extractors.notes.digest import Digester
        from avatar.extractors.notes.entailment import cached_in

        self.job, self.annotated = job, annotated
        self.digester = Digester(annotated, cached_in(job.book.checks))
        self.usage_before, self.failures = job.usage_since({}), Counter[str]()
        self.next_save = 0.0

    def save(self, readings: Sequence[Reading], unread: Sequence[Span]) -> None:
        job = self.job
        model = CachedModel(job.model, job.book.answers, saved_only=job.saved_only) if job.model else None
        self._revised(readings, unread, model)[0].save()

    def save_for_now(self, readings: Sequence[Reading], unread: Sequence[Span]) -> None:
        """Now and then, what code can make of the chapters read, so that chat need not wait for the rest."""
        from avatar.extractors.profile import with_notes

        if (began := time.monotonic()) < self.next_save:
            return
        files = self.job.book
        leads = chosen(self.job, files.read(Character)) if self.job.wants("profile") else []
        made = [
            files.holds(f"profile:{c.character_id}", TEXT) and stored(files, c.character_id) for c in leads
        ]
        if not all(made) or (unread and unread[0].chapter - 1 > files.read_through):
            revision, knowledge = self._revised(readings, unread, None)
            for character, profile in zip(leads, made, strict=True):
                if profile:
                    revision.put_profile(with_notes(profile, self.annotated, knowledge))
                else:
                    first_profile(self.job, revision, self.annotated, knowledge, character)
            revision.save()
        now = time.monotonic()
        self.next_save = now + max(SECONDS_BETWEEN_SAVES, WORK_PER_SAVE * (now - began))

    def _revised(
        self, readings: Sequence[Reading], unread: Sequence[Span], model: CachedModel | None
    ) -> tuple[Revision, "Knowledge"]:
        job = self.job
        knowledge, summaries, dropped = self.digester.digest(readings, unread, model)
        revision = job.revise()
        revision.put_table(SceneNotes, knowledge.rows)
        revision.put_table(ChapterSummary, summaries)
        revision.put_table(Fact, knowledge.facts)
        counts = {
            "read_through": knowledge.read_through,
            "notes": sum(len(row.notes) for row in knowledge.rows),
            "summarised": int(model is not None and not model.unanswered),
            "under_way": int(job.model is not None and model is None),
            **job.usage_since(self.usage_before),
        }
        reader = knowledge.rows[-1].model if knowledge.rows else job.model and job.model.name
        facts = {"model": reader, "counts": counts, "dropped": dropped + self.failures}
        revision.forget("facts")  # a step of format 1, which wrote the same table
        revision.finish("read", recipe(read), INPUTS, NOTES, **facts)
        return revision, knowledge
