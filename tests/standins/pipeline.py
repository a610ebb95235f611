"""Runs the stages without Prefect, for tests that are about the stages and not the flow."""

from avatar.flows.ingest import plan
from avatar.flows.readings import choose_reading
from avatar.flows.stages import PIPELINE
from avatar.store.workspace import Workspace


def run_stages(source, settings=None, **options) -> list[str]:
    """Returns the stages that were due."""
    job = plan(Workspace.at(), source, settings or {}, **options)
    done = []
    for work in PIPELINE:
        if work.stage == "dialogues" and job.wants(work.stage):
            choose_reading(job)
        if job.wants(work.stage) and work.is_due(job):
            work.run(job)
            done.append(work.stage)
    return done
