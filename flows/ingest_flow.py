"""The Prefect flow: a task for each book, and within it one for each stage."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from avatar.console import track
from avatar.flows.job import Job
from avatar.flows.outcome import Outcome, attempt
from avatar.flows.prefect_server import dask_scheduler
from avatar.flows.stages import Work, run_stages
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import Stage

MOST_AT_ONCE = 3  # books on one machine; more would only queue for Python's lock


def run_flow(jobs: Sequence[Job]) -> list[Outcome]:
    outcomes: list[Outcome] = []

    # Prefect copies and records parameters. A job may hold a loaded model, so jobs are closed over.
    @flow(name="avatar-ingest", task_runner=_runner(), persist_result=False)
    def ingest(sources: list[str], until: str) -> None:
        outcomes.extend(_on_a_cluster(jobs) if dask_scheduler() else _on_this_machine(jobs))
        if failed := [outcome.source for outcome in outcomes if outcome.error]:
            raise AvatarError(f"Failed: {', '.join(failed)}")

    state = ingest([job.source for job in jobs], jobs[0].until, return_state=True)
    if not outcomes:
        state.result()  # raises what stopped the flow itself
    return outcomes


def _runner() -> Any:
    if not (address := dask_scheduler()):
        return ThreadPoolTaskRunner(MOST_AT_ONCE)
    try:
        from distributed import Client
        from prefect_dask.task_runners import DaskTaskRunner

        Client(address, timeout=10, set_as_default=False).close()  # type: ignore[no-untyped-call]
    except ImportError as error:
        raise AvatarError(
            'Dask is not installed. Run `pip install ".[dask]"` in Avatar\'s folder.'
        ) from error
    except (OSError, ValueError) as error:
        raise AvatarError(
            f"No Dask scheduler answers at {address}. Start it, or unset AVATAR_DASK_SCHEDULER."
        ) from error
    return DaskTaskRunner(address=address)


def _on_this_machine(jobs: Sequence[Job]) -> list[Outcome]:
    """Books are read side by side. The language model then takes them one at a time."""
    if len(jobs) == 1:
        return [attempt(jobs[0], _run_stages)]
    return [
        attempt(job, _run_stages) if job.wants("read") and not outcome.error else outcome
        for job, outcome in zip(jobs, _submit(jobs, "index"), strict=True)
    ]


def _on_a_cluster(jobs: Sequence[Job]) -> list[Outcome]:
    """Workers cannot share a count, so each book gets an equal part of the token limit."""
    for job in jobs:
        job.release_model()  # the flow is sent to the workers with its jobs, and they choose their own
    return _submit([replace(job, spending_cap=job.spending_cap.part(len(jobs))) for job in jobs], "arc")


def _submit(jobs: Sequence[Job], last: Stage) -> list[Outcome]:
    def submit(job: Job) -> Any:
        @task(name="book", task_run_name="book-{source}", cache_policy=NO_CACHE, persist_result=False)
        def book(source: str) -> Outcome:
            return attempt(job, lambda job: _run_stages(job, last))

        return book.submit(job.source)

    futures = [(job, submit(job)) for job in jobs]
    results = [(job, future.result(raise_on_failure=False)) for job, future in track(futures, "Books")]
    return [got if isinstance(got, Outcome) else Outcome(job.source, error=got) for job, got in results]


def _run_stages(job: Job, last: Stage = "arc") -> None:
    run_stages(job, last, _as_task)


def _as_task(stage: Stage, work: Work) -> Work:
    # Prefect's cache sees neither the files nor the prompts, so the manifest decides what is due.
    @task(name=stage, cache_policy=NO_CACHE, persist_result=False)
    def run() -> None:
        work()

    return run
