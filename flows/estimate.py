"""A dry run: the real extractors, against a model that only counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.arc import make_arc
from avatar.extractors.dialogue.review import review_doubtful
from avatar.extractors.hearsay import with_hearsay
from avatar.extractors.profile import make_profile
from avatar.extractors.scenes import find_scenes
from avatar.flows import profile_tasks, text_tasks
from avatar.flows.ingest import run
from avatar.flows.job import Job
from avatar.flows.stages import first_due
from avatar.llm.base import Backend
from avatar.llm.cache import CachedModel
from avatar.schemas.model import OPENING, Form, Message, Question, Usage
from avatar.store.embedding import Embedder

SENTENCE_TOKENS = 35


class CountingModel:
    """A `LanguageModel` that answers with filler and counts what `model` would have read and written."""

    def __init__(self, model: Backend) -> None:
        self.model = model
        self.name, self.budget, self.usage = model.name, model.budget, Usage()
        self.concurrency = 1

    def count_tokens(self, text: str) -> int:
        return self.model.count_tokens(text)

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[str]:
        raise TypeError("no stage streams")

    def fill(self, messages: Sequence[Message], form: type[Form], *, max_tokens: int) -> Form:
        fields = form.model_json_schema()["properties"]
        written = sum(SENTENCE_TOKENS if "description" in field else 8 for field in fields.values())
        self._count("".join(message.content for message in messages), written)
        return form.model_construct(**{name: _filler(field) for name, field in fields.items()})

    def choose(self, context: str, questions: Sequence[Question]) -> list[list[float]]:
        asked = "".join(f"{each.text} {each.lead} {' '.join(each.options)}" for each in questions)
        self._count(context + asked, len(questions))
        return [[1.0] + [0.0] * (len(question.options) - 1) for question in questions]

    def _count(self, prompt: str, written: int) -> None:
        self.usage.calls += 1
        self.usage.prompt_tokens += self.count_tokens(prompt)
        self.usage.output_tokens += written


def _filler(field: dict[str, Any]) -> Any:
    if "enum" in field or "const" in field:
        return field.get("enum", [field.get("const")])[0]
    return field.get("description", "").removeprefix(OPENING) + " it."


def estimate(job: Job) -> dict[str, Usage]:
    """The model calls that each piece of work still to do would make. Only the download is kept."""
    if first_due(job) is None:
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
    if job.model and job.wants("profile"):
        annotated = AnnotatedBook(book, dialogue, with_hearsay(book, dialogue, find_scenes(book, dialogue)))
        embedder = Embedder(job.settings.embedding_model)
        for character in profile_tasks.chosen(job, dialogue.characters):
            model = counted(f"profile of {character.name}", job.model)
            profile = make_profile(annotated, character, job.book_id or "", model, embedder)
            if job.wants("arc"):
                make_arc(annotated, profile, counted(f"arc of {character.name}", job.model), embedder)
    return costs
