"""The stages that are done for each character: profile and arc."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from avatar.console import note
from avatar.flows.characters import INPUTS, chosen, stored
from avatar.flows.job import Job
from avatar.flows.recipes import recipe
from avatar.llm.cache import CachedModel
from avatar.schemas.dialogue import Character
from avatar.schemas.notes import SceneNotes
from avatar.schemas.story import Fact
from avatar.store.book import ARC, NOTES
from avatar.store.embedding import Embedder

if TYPE_CHECKING:
    from avatar.extractors.notes.knowledge import Knowledge


def _recipe(job: Job, stage: Callable[[Job], None]) -> str:
    return recipe(stage, job.model and (job.model.name, job.model.budget))


def due(job: Job, stage: Callable[[Job], None]) -> list[Character]:
    """The chosen who lack this stage, and those whom this model did before the text or cast changed."""
    files, cast = job.book, job.book.read(Character)
    model, steps = job.model and job.model.name, files.manifest.steps
    wanted = {character.character_id: character for character in chosen(job, cast)}
    for character in cast:
        name = f"{stage.__name__}:{character.character_id}"
        if name in steps and steps[name].model == model and not files.holds(name):
            wanted.setdefault(character.character_id, character)
    made = _recipe(job, stage)
    return [
        character
        for key, character in wanted.items()
        if not (job.is_done(f"{stage.__name__}:{key}", made) and stored(files, key))
    ]


def profile_due(job: Job) -> bool:
    return bool(due(job, profile))


def arc_due(job: Job) -> bool:
    return bool(due(job, arc)) or not job.book.holds("arc")


def stored_knowledge(job: Job) -> "Knowledge":
    from avatar.extractors.notes.knowledge import Knowledge
    from avatar.extractors.notes.scene_notes import amended_scenes

    files, rows = job.book, job.book.read(SceneNotes)
    return Knowledge(amended_scenes(job.annotated(), rows), rows, files.read(Fact), files.read_through)


def profile(job: Job) -> None:
    from avatar.extractors.profile import make_profile

    annotated, knowledge = job.annotated(), stored_knowledge(job)
    model, embedder = (
        job.model and CachedModel(job.model, job.book.answers),
        Embedder(),
    )
    for character in due(job, profile):
        note(f"Profiling {character.name} with {model.name if model else 'no model'}")
        key, before = character.character_id, job.usage_since({})
        made = make_profile(annotated, knowledge, character, job.book.id, model, embedder)
        revision = job.revise()
        revision.forget(f"arc:{key}", "arc")
        revision.put_profile(made)
        facts = {"model": model and model.name, "counts": job.usage_since(before), "dropped": made.dropped}
        revision.finish(f"profile:{key}", _recipe(job, profile), (*INPUTS, *NOTES), (), **facts)
        revision.save()


def arc(job: Job) -> None:
    from avatar.extractors.arc import make_arc

    files, annotated, knowledge = job.book, job.annotated(), stored_knowledge(job)
    model, embedder = (
        job.model and CachedModel(job.model, files.answers),
        Embedder(),
    )
    for character in due(job, arc):
        key, before = character.character_id, job.usage_since({})
        if not (files.holds(f"profile:{key}") and (made := stored(files, key))):
            continue
        note(f"Following {character.name} through the story. You can stop this, chat, and resume it later.")
        traced, dropped = make_arc(annotated, knowledge, made, model, embedder)
        revision = job.revise()
        revision.forget("arc")
        revision.put_profile(traced)
        facts = {"model": model and model.name, "counts": job.usage_since(before), "dropped": dropped}
        revision.finish(f"arc:{key}", _recipe(job, arc), (*INPUTS, *NOTES), (), **facts)
        revision.save()
    _write_tables(job)


def _write_tables(job: Job) -> None:
    files = job.book
    profiles = [
        made for key in files.profiled() if files.holds(f"arc:{key}") and (made := stored(files, key))
    ]
    revision = job.revise()
    counts = revision.put_arc_tables(profiles)
    revision.finish("arc", "", (*INPUTS, *NOTES), ARC, counts=counts)
    revision.save()
