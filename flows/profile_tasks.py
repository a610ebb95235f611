"""The stages that are done for each character: profile and arc."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from avatar.console import note
from avatar.flows.job import Job
from avatar.flows.recipes import recipe
from avatar.llm.cache import CachedModel
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import Profile
from avatar.schemas.story import Fact, Scene
from avatar.schemas.tables import RuleRow, SnapshotRow
from avatar.store.book import ARC, DIALOGUE, TEXT, BookFiles, NewerFormatError
from avatar.store.cast import find_character
from avatar.store.embedding import Embedder

if TYPE_CHECKING:
    from avatar.extractors.annotated_book import AnnotatedBook

INPUTS = (*TEXT, *DIALOGUE)


def chosen(job: Job, cast: Sequence[Character]) -> list[Character]:
    """Those asked for, else the one who speaks most."""
    if job.characters:
        found = [find_character(name, cast) for name in job.characters]
        return list({character.character_id: character for character in found}.values())
    if not any(character.lines for character in cast):
        raise AvatarError(
            "Nobody speaks in this text, so there is no one to profile. "
            "Name someone with --character, or stop at --until index."
        )
    return [max(cast, key=lambda character: character.lines)]


def _recipe(job: Job, stage: Callable[[Job], None]) -> str:
    return recipe(stage, job.model and (job.model.name, job.model.budget), job.settings.embedding_model)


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
        if not (job.is_done(f"{stage.__name__}:{key}", made) and _stored(files, key))
    ]


def profile_due(job: Job) -> bool:
    return bool(due(job, profile))


def arc_due(job: Job) -> bool:
    return bool(due(job, arc)) or not job.book.holds("arc")


def _stored(files: BookFiles, character_id: str) -> Profile | None:
    try:
        return files.profile(character_id)
    except NewerFormatError:
        raise
    except AvatarError:
        return None


def _tools(job: Job) -> tuple["AnnotatedBook", CachedModel | None, Embedder]:
    from avatar.extractors.annotated_book import AnnotatedBook

    files = job.book
    model = CachedModel(job.model, files.answers) if job.model else None
    return (
        AnnotatedBook(files.book(), files.dialogue(), files.read(Scene)),
        model,
        Embedder(job.settings.embedding_model),
    )


def _usage_since(job: Job, before: dict[str, int]) -> dict[str, int]:
    return (
        {name: count - before.get(name, 0) for name, count in asdict(job.model.usage).items()}
        if job.model
        else {}
    )


def profile(job: Job) -> None:
    from avatar.extractors.profile import make_profile

    annotated, model, embedder = _tools(job)
    for character in due(job, profile):
        note(f"Profiling {character.name} with {model.name if model else 'no model'}")
        key, before = character.character_id, _usage_since(job, {})
        made = make_profile(annotated, character, job.book.id, model, embedder)
        revision = job.revise()
        revision.forget(f"arc:{key}", "arc")
        revision.put_profile(made)
        facts = {"model": model and model.name, "counts": _usage_since(job, before), "dropped": made.dropped}
        revision.finish(f"profile:{key}", _recipe(job, profile), INPUTS, (), **facts)
        revision.save()


def arc(job: Job) -> None:
    from avatar.extractors.arc import make_arc
    from avatar.extractors.arc.graph import make_graph

    files, (annotated, model, embedder) = job.book, _tools(job)
    # Events that a model wrote for other characters stay, as long as the book is the same.
    written = files.read(Fact) if files.holds("facts") else []
    for character in due(job, arc):
        key, before = character.character_id, _usage_since(job, {})
        if not (files.holds(f"profile:{key}") and (stored := _stored(files, key))):
            continue
        note(f"Following {character.name} through the story. You can stop this, chat, and resume it later.")
        traced, events, dropped = make_arc(annotated, stored, model, embedder)
        written += events
        revision = job.revise()
        revision.forget("arc")
        revision.put_profile(traced)
        revision.put_table(Fact, make_graph(annotated, written, []))
        revision.finish("facts", "", INPUTS, ["facts.parquet"])
        facts = {"model": model and model.name, "counts": _usage_since(job, before), "dropped": dropped}
        revision.finish(f"arc:{key}", _recipe(job, arc), INPUTS, (), **facts)
        revision.save()
    _write_tables(job, annotated, written)


def _write_tables(job: Job, annotated: "AnnotatedBook", events: Sequence[Fact]) -> None:
    from avatar.extractors.arc.graph import make_graph

    files = job.book
    stored = (_stored(files, key) for key in files.profiled() if files.holds(f"arc:{key}"))
    profiles = [each for each in stored if each]
    snapshots = [SnapshotRow(character_id=p.character_id, **dict(s)) for p in profiles for s in p.snapshots]
    rules = [RuleRow(character_id=p.character_id, **dict(rule)) for p in profiles for rule in p.rules]
    facts = make_graph(annotated, events, profiles)
    revision = job.revise()
    revision.put_table(Fact, facts)
    revision.put_table(SnapshotRow, snapshots)
    revision.put_table(RuleRow, rules)
    revision.finish("facts", "", INPUTS, ["facts.parquet"])
    counts = {"facts": len(facts), "snapshots": len(snapshots), "rules": len(rules)}
    revision.finish("arc", "", INPUTS, ARC, counts=counts)
    revision.save()
