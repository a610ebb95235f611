"""The stages in order: how to tell that each is due, and how to do it."""

from collections.abc import Callable
from dataclasses import dataclass

from avatar.flows import profile_tasks, read_tasks, sources, text_tasks
from avatar.flows.job import Job
from avatar.schemas.manifest import Stage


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
    return next((work.stage for work in PIPELINE if job.wants(work.stage) and work.is_due(job)), None)
