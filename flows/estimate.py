"""A dry run: the real extractors, against a model that only counts."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.arc import make_arc
from avatar.extractors.dialogue.review import review_doubtful
from avatar.extractors.hearsay import with_hearsay
from avatar.extractors.notes.digest import Digester
from avatar.extractors.notes.entailment import Verdict
from avatar.extractors.notes.knowledge import Knowledge
from avatar.extractors.notes.passages import unread_passages
from avatar.extractors.notes.reader import read_passages
from avatar.extractors.profile import make_profile
from avatar.extractors.scenes import find_scenes
from avatar.flows import read_tasks, text_tasks
from avatar.flows.characters import chosen
from avatar.flows.ingest import run
from avatar.flows.job import Job
from avatar.flows.profile_tasks import stored_knowledge
from avatar.flows.stages import first_due
from avatar.llm.base import Backend
from avatar.llm.cache import CachedModel
from avatar.llm.json_forms import inline_references
from avatar.schemas.model import LanguageModel, Message, Question, Usage
from avatar.store.embedding import Embedder
from avatar.store.readings import Readings
from avatar.text.prose import sentences

SENTENCE_WORDS = 18  # in a model's note


class CountingModel(Backend):
    """Counts what `model` would read and write. It answers with bits of the prompt, which pass the checks."""

    def __init__(self, model: Backend) -> None:
        super().__init__()
        self.model, self.name, self.budget = model, model.name, model.budget

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[str]:
        raise TypeError("no stage streams")

    def write_json(self, messages: Sequence[Message], schema: dict[str, Any], max_tokens: int) -> str:
        text = messages[-1].content
        pieces = sorted((text[start:end].split() for start, end in sentences(text)), key=len, reverse=True)
        filler = cycle(" ".join(piece[:SENTENCE_WORDS]) for piece in pieces or [["None"]])
        answer = json.dumps(_instance(inline_references(schema), filler))
        self.record(
            self.model.likely_tokens(self.model.as_sent(messages, schema)), self.model.likely_tokens(answer)
        )
        return answer

    def choose(self, context: str, questions: Sequence[Question]) -> list[list[float]]:
        if not self.model.weighs_in_one_pass:
            return super().choose(context, questions)
        asked = "".join({f"{each.text} {each.lead}" for each in questions})
        self.record(self.model.likely_tokens(context + asked), len(questions))
        return [[1 / len(each.options)] * len(each.options) for each in questions]


def _instance(schema: dict[str, Any], filler: Iterator[str]) -> Any:
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    if "properties" in schema:
        return {name: _instance(field, filler) for name, field in schema["properties"].items()}
    return [_instance(schema["items"], filler)] if "items" in schema else next(filler)


def _trusted(_premise: str, _claim: str) -> Verdict:
    """The checks cost no tokens, so their model is not loaded."""
    return Verdict(contradiction=0, entailment=1)


def estimate(job: Job) -> dict[str, Usage]:
    """The model calls that each piece of work still to do would make. Only the download is kept."""
    if (due := first_due(job)) is None:
        return {}
    run(replace(job, until="download"))
    if not job.wants("dialogues"):
        return {}
    book, costs = text_tasks.split_source(job)[0], {}
    answers = job.book.answers if job.book_id else job.workspace.root / "data" / "answers"

    def counted(label: str, model: Backend) -> CachedModel:
        counting = CountingModel(model)
        costs[label] = counting.usage
        return CachedModel(counting, answers, keep=False)

    dialogue = text_tasks.attribute(job, book)
    if reviewer := job.reviewer:
        dialogue = review_doubtful(book, dialogue, counted("review of doubtful lines", reviewer))
    if not (job.model and job.wants("read")):
        return costs
    annotated = AnnotatedBook(book, dialogue, with_hearsay(book, dialogue, find_scenes(book, dialogue)))
    if due in ("profile", "arc"):
        knowledge = stored_knowledge(job)
    else:
        knowledge = _read(job, annotated, counted("reading", job.model))
    embedder = Embedder()
    for character in chosen(job, dialogue.characters) if job.wants("profile") else ():
        model = counted(f"profile of {character.name}", job.model)
        profile = make_profile(annotated, knowledge, character, job.book_id or "", model, embedder, _trusted)
        if job.wants("arc"):
            model = counted(f"arc of {character.name}", job.model)
            make_arc(annotated, knowledge, profile, model, embedder, _trusted)
    return costs


def _read(job: Job, annotated: AnnotatedBook, model: LanguageModel) -> Knowledge:
    readings = read_tasks.readings_to_keep(job, Readings(job.book, annotated.book)) if job.is_known else []
    unread = list(unread_passages(annotated, readings))
    wanted = [each for each in unread if job.through is None or each.chapter <= job.through]
    readings += (reading for _, reading in read_passages(annotated, wanted, model) if reading)
    return Digester(annotated, _trusted).digest(readings, unread[len(wanted) :], model)[0]
