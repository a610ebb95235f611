"""The Prefect flow: a task for each stage."""

import time

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from avatar.flows.job import Job
from avatar.flows.portraying import chosen
from avatar.flows.stages import PIPELINE, Work
from avatar.schemas.dialogue import Character


def run_flow(job: Job) -> None:
    # Prefect copies and records parameters. The job holds a loaded model, so it is closed over.
    @flow(name="avatar-ingest", flow_run_name="ingest-{source}", persist_result=False)
    def ingest(source: str, characters: list[str], until: str) -> None:
        for work in PIPELINE:
            if not job.wants(work.stage):
                break
            if work.stage == "index" and job.wants("profile"):
                chosen(job, job.book.read(Character))  # a mistyped name fails before the slow stages
            _run_task(work, job)

    ingest(job.source, list(job.characters), job.until)


def _run_task(work: Work, job: Job) -> None:
    # Prefect's cache sees neither the files nor the prompts, so the manifest decides what is due.
    @task(name=work.stage, cache_policy=NO_CACHE, persist_result=False)
    def stage() -> None:
        if work.is_due(job):
            began = time.monotonic()
            work.run(job)
            job.seconds[work.stage] = time.monotonic() - began

    stage()
