"""Runs one ingestion, and starts Prefect only if there is something to do."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from filelock import FileLock, Timeout

from avatar.console import note
from avatar.flows import sources
from avatar.flows.job import Job
from avatar.flows.prefect_server import prefect_api, users_server
from avatar.flows.reading import split_source
from avatar.flows.stages import first_due
from avatar.llm.local import DEFAULT_MODEL
from avatar.llm.select import select_model
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import STAGES
from avatar.store.book import digest
from avatar.store.workspace import Workspace


def plan(
    workspace: Workspace,
    source: int | str | os.PathLike[str],
    settings: Mapping[str, str | None],
    *,
    book_id: str | None = None,
    characters: Sequence[str] = (),
    until: str = "arc",
    llm: str | None = None,
) -> Job:
    if until not in STAGES:
        raise AvatarError(f"There is no stage {until!r}. The stages are {', '.join(STAGES)}.")
    resolved, book_id = sources.resolve(workspace, str(source), book_id)
    options = {name: value for name, value in settings.items() if value is not None}
    return Job(workspace, resolved, book_id, characters, until, llm, options)


def review_setting(review: bool | None, llm: str | None) -> str | None:
    """The model that is to review doubtful lines: "" for none, and None to leave it as it was."""
    if not review:
        return None if review is None else ""
    model = select_model(llm)
    if model is None or model.name == f"local:{DEFAULT_MODEL}":
        raise AvatarError("--review needs a more capable model than the embedded one. Name one with --llm.")
    return model.name


def run(job: Job) -> None:
    with _alone(job):
        if first_due(job) is None:
            return
        _fail_early(job)
        if first_due(job):
            with prefect_api():
                from avatar.flows.ingest_flow import run_flow

                run_flow(job)


def _fail_early(job: Job) -> None:
    """Meet the usual mistakes now, rather than after Prefect's start-up or the slow stages."""
    for model in (job.wants("profile") and job.model, select_model(job.settings.review_llm or "none")):
        if model:
            model.check()
    if not users_server():  # on the user's server, the download is left to its task
        sources.download(job)
        if job.wants("chapters") and not job.is_known:
            split_source(job)


@contextmanager
def _alone(job: Job) -> Iterator[None]:
    """Wait for any other ingestion of the same book."""
    folder = job.workspace.root / "data" / "locks"
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / f"{digest(job.source)}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        note("Waiting for another ingestion of this book to finish")
        lock.acquire()
    try:
        job.book_id = job.book_id or sources.resolve(job.workspace, job.source, None)[1]
        yield
    finally:
        lock.release()
