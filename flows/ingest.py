"""Runs ingestions, and starts Prefect only where that pays."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from avatar.flows import sources
from avatar.flows.job import Job
from avatar.flows.outcome import Outcome, attempt, combined
from avatar.flows.prefect_server import dask_scheduler, prefect_api, users_server
from avatar.flows.series import jobs_for_books, update_series_of
from avatar.flows.stages import first_due, run_stages
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import STAGES
from avatar.schemas.model import is_capable
from avatar.store.reading_file import open_reading
from avatar.store.workspace import Workspace
from avatar.text.language import is_language


def plan(
    workspace: Workspace,
    source: int | str | os.PathLike[str],
    settings: Mapping[str, str | bool | None],
    *,
    book_id: str | None = None,
    until: str = "arc",
    **wishes: Any,
) -> Job:
    """`wishes` are further fields of the job."""
    if until not in STAGES:
        raise AvatarError(f"There is no stage {until!r}. The stages are {', '.join(STAGES)}.")
    if (wishes.get("through") or 0) < 0:
        raise AvatarError(f"There is no position {wishes['through']} to read through. Give 0 or more.")
    resolved, known = sources.resolve(workspace, str(source), book_id)
    is_by_id = known == str(source).strip() and not Path(known).is_file()
    options = {name: value for name, value in settings.items() if value is not None}
    if options.get("language") and not is_language(code := str(options["language"])):
        raise AvatarError(f"{code!r} is not a language's code. Give two small letters, such as ko, ja or fr.")
    job = Job(workspace, resolved, known, until=until, options=options, **wishes)
    if job.reading_file:  # a bad one fails now
        job.reading = str(open_reading(job.reading_file.expanduser().resolve()).path)
    job.is_found_by_source = not (book_id or is_by_id)
    if options.get("review") and job.model and not is_capable(job.model):
        raise AvatarError(
            f"--review needs a more capable model than {job.model.name}, with its budget of "
            f"{job.model.budget:,} tokens. Name one with --llm, or raise AVATAR_CONTEXT_TOKENS."
        )
    if wishes.get("reading") and job.is_series:
        raise AvatarError(f"{job.book_id} is a series. Give --reading to each of its books.")
    if not is_by_id:
        sources.refresh(job)
    return job


def run(job: Job) -> Outcome:
    """One book, whose failure is raised."""
    [outcome] = run_all([job])
    if outcome.error:
        raise outcome.error
    return outcome


def run_all(jobs: Sequence[Job]) -> list[Outcome]:
    """An outcome for each job. A book that fails does not stop the rest."""
    parts = [list(jobs_for_books(job)) if job.is_series else [job] for job in jobs]
    results = iter(_run_books([each for part in parts for each in part]))
    found = [[next(results) for _ in part] for part in parts]
    if jobs:
        update_series_of(
            jobs[0].workspace, [each.book_id for part in found for each in part if not each.error]
        )
    return [combined(job, part) if job.is_series else part[0] for job, part in zip(jobs, found, strict=True)]


def _run_books(jobs: Sequence[Job]) -> list[Outcome]:
    outcomes = [attempt(job, _check_alone if len(jobs) == 1 else _check) for job in jobs]
    waiting = [number for number, outcome in enumerate(outcomes) if outcome.has_work_left]
    for number, outcome in zip(waiting, _run_due([jobs[n] for n in waiting]), strict=True):
        outcomes[number] = outcome
    return outcomes


def _run_due(jobs: Sequence[Job]) -> list[Outcome]:
    """A private Prefect server takes longer to start than the stages that need no model take to run."""
    if jobs and (users_server() or dask_scheduler() or any(job.asks_a_model for job in jobs)):
        with prefect_api():
            from avatar.flows.ingest_flow import run_flow

            return run_flow(jobs)
    return [attempt(job, run_stages) for job in jobs]


def _check(job: Job) -> bool:
    """Whether there is work to do. The usual mistakes are met now, not after the slow stages."""
    if first_due(job) is None:
        return False
    if job.asks_a_model and job.model and not dask_scheduler():  # workers have their own keys
        job.model.check()
    return True


def _check_alone(job: Job) -> bool:
    """A bad file is met before Prefect starts, except on the user's server, which is to show it."""
    has_work = _check(job)
    if (
        has_work
        and job.wants("chapters")
        and not (job.is_known or users_server() or sources.download_due(job))
    ):
        sources.split_source(job)
    return has_work
