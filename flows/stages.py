"""The stages in order: how to tell that each is due, and how to do it."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from avatar.flows import profile_tasks, read_tasks, sources, text_tasks
from avatar.flows.characters import chosen
from avatar.flows.job import Job
from avatar.flows.readings import choose_reading, may_change_reading
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import STAGES, Stage

Work = Callable[[], None]


@dataclass(frozen=True)
class StageTask:
    stage: Stage
    is_due: Callable[[Job], bool]  # asked only when every earlier stage is done
    run: Callable[[Job], None]


PIPELINE = (
    StageTask("download", sources.download_due, sources.download),
    StageTask("chapters", text_tasks.chapters_due, text_tasks.chapters),
    StageTask("dialogues", text_tasks.dialogues_due, text_tasks.dialogues),
    StageTask("index", text_tasks.index_due, text_tasks.index),
    StageTask("read", read_tasks.read_due, read_tasks.read),
    StageTask("profile", profile_tasks.profile_due, profile_tasks.profile),
    StageTask("arc", profile_tasks.arc_due, profile_tasks.arc),
)


def first_due(job: Job) -> Stage | None:
    """It changes nothing, so a reading that may be taken in counts as work."""
    for work in (each for each in PIPELINE if job.wants(each.stage)):
        if (work.stage == "dialogues" and may_change_reading(job)) or work.is_due(job):
            return work.stage
    return None


def run_stages(job: Job, last: Stage = "arc", as_task: Callable[[Stage, Work], Work] | None = None) -> None:
    """Those that are wanted and due. `as_task` hands each to Prefect."""
    with job.workspace.alone(f"source {job.source}"), ExitStack() as job.held, ExitStack() as at_the_end:
        at_the_end.callback(job.release_model)
        job.book_id = job.book_id or sources.resolve(job.workspace, job.source, None)[1]
        if job.book_id:
            job.claim(job.book_id)
        for work in PIPELINE[: STAGES.index(last) + 1]:
            if not job.wants(work.stage):
                break
            if work.stage == "index" and job.wants("profile"):
                chosen(
                    job, job.book.read(Character), so_far=True
                )  # a mistyped name fails before the slow stages
            job.stage = work.stage
            if work.stage == "dialogues":
                choose_reading(job)
            if work.is_due(job):
                began, run = time.monotonic(), partial(work.run, job)
                (as_task(work.stage, run) if as_task else run)()
                job.seconds[work.stage] = time.monotonic() - began
    if job.failures:
        raise AvatarError(f"{' '.join(job.failures)} The rest is saved, and the next run asks only for that.")
