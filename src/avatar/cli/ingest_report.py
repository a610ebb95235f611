"""What `avatar ingest` prints when it is done."""

import shlex
from collections.abc import Sequence

from avatar.cli.output import say, table
from avatar.console import duration, note, warn
from avatar.flows.characters import chosen
from avatar.flows.job import Job
from avatar.flows.outcome import Outcome
from avatar.flows.sources import source_file
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError


def summarise(job: Job, outcome: Outcome) -> None:
    job.book_id = outcome.book_id
    if not job.wants("chapters"):
        say(f"The text is in {source_file(job)}\nNext: avatar ingest {shlex.quote(job.source)}")
        return
    manifest = job.book.manifest
    steps = {name: step for name, step in manifest.steps.items() if job.book.is_up_to_date(name)}
    for step in steps.values():
        for warning in step.warnings:
            warn(f"Warning: {warning}")
    if manifest.steps["chapters"].warnings:
        note("If the chapters are wrong, give --heading a pattern that matches every chapter's heading.")
    say(f"{manifest.title} ({manifest.book})", "bold")
    counts = {name: count for step in steps.values() for name, count in step.counts.items()}
    wanted = ("chapters", "words", "lines", "characters", "chunks", "notes", "snapshots", "rules")
    say("  " + ", ".join(f"{counts[name]:,} {name}" for name in wanted if name in counts))
    if outcome.seconds:
        times = ", ".join(f"{stage} {duration(spent)}" for stage, spent in outcome.seconds.items())
        say(f"  Took {duration(sum(outcome.seconds.values()))}: {times}")
    else:
        say("  Up to date; nothing was done again.")
    if job.model and (used := outcome.usage).calls:
        say(
            f"  {job.model.name}: {used.calls:,} calls, {used.prompt_tokens:,} prompt tokens, "
            f"{used.output_tokens:,} output tokens"
        )
    if job.wants("read") and 0 < (read := job.book.read_through) < counts["chapters"]:
        say(f"  The model has read {read} of {counts['chapters']} chapters. A later run goes on from there.")
    if manifest.language != "en" and not counts.get("characters", 1):
        say(f"Next: avatar ingest {manifest.book} --llm MODEL")
    elif job.wants("profile"):
        _cast_and_next(job)
    else:
        say(f"Next: avatar ingest {manifest.book}")


def _cast_and_next(job: Job) -> None:
    files, cast = job.book, job.book.read(Character)
    leads = chosen(job, cast)
    for lead in leads:
        profile = files.profile(lead.character_id)
        parts = ("speech_patterns", "values", "relationships", "habits")
        found = ", ".join(f"{len(getattr(profile, part))} {part.replace('_', ' ')}" for part in parts)
        say(f"  {lead.name}: {found}, in {files.profile_path(lead.character_id).relative_to(files.root)}")
    others = [each for each in cast if each.lines and each.character_id not in files.profiled()][:8]
    if others and not job.characters:
        listed = ", ".join(f"{each.name} ({each.lines} lines)" for each in others)
        say(f"  Add others with --character: {listed}")
    book = f" --book {files.id}" if job.is_one_of_many or len(job.workspace.books()) > 1 else ""
    if job.model:
        llm = f" --llm {shlex.quote(job.llm)}" if job.llm else ""
        say(f"Next: avatar chat {shlex.quote(leads[0].name)}{book}{llm}")
    else:
        say(f"Next: avatar profile {shlex.quote(leads[0].name)}{book}")


def report_failures(outcomes: Sequence[Outcome]) -> None:
    if failed := [outcome for outcome in outcomes if outcome.error]:
        say()
        rows = [(each.source, each.stage or "start", each.cause) for each in failed]
        table(["failed", "stage", "why"], rows)
        raise AvatarError(
            f"{len(failed)} of {len(outcomes)} books failed. Mend the causes above and run the command "
            "again; what is finished is kept."
        )
