"""`avatar ingest`."""

import shlex
import time
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from avatar.cli.options import Llm
from avatar.cli.output import say, table
from avatar.console import duration, note, warn
from avatar.schemas.errors import AvatarError

if TYPE_CHECKING:
    from avatar.flows.job import Job


def ingest(
    sources: Annotated[
        list[str], Argument(metavar="SOURCE...", help="A Gutenberg number or URL, a file, or a book's id.")
    ],
    book_id: Annotated[
        str | None, Option("--id", help="The book's id. Default: a slug of its title.")
    ] = None,
    characters: Annotated[
        list[str] | None,
        Option("--character", metavar="NAME", help="Whom to profile. Default: who speaks most."),
    ] = None,
    until: Annotated[
        str,
        Option(metavar="STAGE", help="The last stage: download, chapters, dialogues, index, profile or arc."),
    ] = "arc",
    llm: Llm = None,
    heading: Annotated[
        str | None, Option(metavar="REGEX", help="What chapter headings look like. Kept; '' forgets it.")
    ] = None,
    review: Annotated[
        bool | None, Option("--review/--no-review", help="Send doubtful speakers to the model. Kept.")
    ] = None,
    embedding_model: Annotated[
        str | None, Option(metavar="MODEL", help="A sentence-transformers model for the index. Kept.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Estimate the model calls and tokens, and stop.")
    ] = False,
) -> None:
    """Read a book, and profile a character. Only what has changed is done again."""
    from avatar.flows.ingest import plan, review_setting, run
    from avatar.store.workspace import Workspace

    if book_id and len(sources) > 1:
        raise AvatarError("--id names one book. Leave it out, or give one source.")
    settings = {
        "heading": heading,
        "embedding_model": embedding_model,
        "review_llm": review_setting(review, llm),
    }
    jobs = [
        plan(
            Workspace.at(),
            source,
            settings,
            book_id=book_id,
            characters=characters or (),
            until=until,
            llm=llm,
        )
        for source in sources
    ]
    for job in jobs:
        if dry_run:
            _estimate(job)
        else:
            began = time.monotonic()
            run(job)
            summarise(job, time.monotonic() - began)


def _estimate(job: "Job") -> None:
    from avatar.flows.estimate import estimate

    costs = {work: usage for work, usage in estimate(job).items() if usage.calls}
    if not costs:
        say("This would make no model calls and use no tokens.")
        return
    say(f"Estimate for {job.model.name if job.model else 'the review'}; nothing was sent.")
    rows = [
        (work, f"{u.calls:,}", f"{u.prompt_tokens:,}", f"{u.output_tokens:,}") for work, u in costs.items()
    ]
    table(["work", "calls", "prompt tokens", "output tokens"], rows)


def summarise(job: "Job", seconds: float) -> None:
    from avatar.flows.sources import source_file

    if not job.wants("chapters"):
        say(f"The text is in {source_file(job)}\nNext: avatar ingest {shlex.quote(job.source)}")
        return
    manifest = job.book.manifest
    steps = {name: step for name, step in manifest.steps.items() if job.book.holds(name)}
    for step in steps.values():
        for warning in step.warnings:
            warn(f"Warning: {warning}")
    say(f"{manifest.title} ({manifest.book})", "bold")
    counts = {name: count for step in steps.values() for name, count in step.counts.items()}
    wanted = ("chapters", "words", "lines", "characters", "chunks", "snapshots", "rules")
    say("  " + ", ".join(f"{counts[name]:,} {name}" for name in wanted if name in counts))
    if job.seconds:
        times = ", ".join(f"{stage} {duration(spent)}" for stage, spent in job.seconds.items())
        say(f"  Took {duration(seconds)}: {times}")
    else:
        say("  Up to date; nothing was done again.")
    if job.model and (used := job.model.usage).calls:
        say(
            f"  {job.model.name}: {used.calls:,} calls, {used.prompt_tokens:,} prompt tokens, "
            f"{used.output_tokens:,} output tokens"
        )
    if job.wants("profile"):
        _cast_and_next(job)
    else:
        say(f"Next: avatar ingest {manifest.book}")


def _cast_and_next(job: "Job") -> None:
    from avatar.flows.portraying import chosen
    from avatar.runtime.lookup import ingest_command
    from avatar.schemas.dialogue import Character

    files, cast = job.book, job.book.read(Character)
    leads = chosen(job, cast)
    for lead in leads:
        profile = files.profile(lead.character_id)
        parts = ("speech_patterns", "values", "relationships", "habits")
        found = ", ".join(f"{len(getattr(profile, part))} {part.replace('_', ' ')}" for part in parts)
        say(f"  {lead.name}: {found}, in {files.profile_path(lead.character_id).relative_to(files.root)}")
    others = [each for each in cast if each.lines and each.character_id not in files.profiled()][:8]
    if others and not job.characters:
        say(
            "  Add others with --character: "
            + ", ".join(f"{each.name} ({each.lines} lines)" for each in others)
        )
    if not files.holds(f"arc:{leads[0].character_id}"):
        note(f"You can chat now. The arc (snapshots and rules) can wait: {ingest_command(files, leads[0])}")
    book = f" --book {files.id}" if len(job.workspace.books()) > 1 else ""
    if job.model:
        llm = f" --llm {shlex.quote(job.llm)}" if job.llm else ""
        say(f"Next: avatar chat {shlex.quote(leads[0].name)}{book}{llm}")
    else:
        say(f"Next: avatar profile {shlex.quote(leads[0].name)}{book}")
