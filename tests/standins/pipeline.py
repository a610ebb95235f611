"""Runs the stages without Prefect, for tests that are about the stages and not the flow."""

from avatar.flows import stages
from avatar.flows.ingest import plan
from avatar.store.workspace import Workspace


def run_stages(source, settings=None, **options) -> list[str]:
    """Returns the stages that were due."""
    job = plan(Workspace.at(), source, settings or {}, **options)
    stages.run_stages(job)
    return list(job.seconds)
