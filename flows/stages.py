"""The stages in order: how to tell that each is due, and how to do it."""

from collections.abc import Callable
from dataclasses import dataclass

from avatar.flows import portraying, reading, sources
from avatar.flows.job import Job
from avatar.schemas.manifest import Stage


@dataclass(frozen=True)
class Work:
    stage: Stage
    is_due: Callable[[Job], bool]  # asked only when every earlier stage is done
    run: Callable[[Job], None]


PIPELINE = (
    Work("download", sources.download_due, sources.download),
    Work("chapters", reading.chapters_due, reading.chapters),
    Work("dialogues", reading.dialogues_due, reading.dialogues),
    Work("index", reading.index_due, reading.index),
    Work("profile", portraying.profile_due, portraying.profile),
    Work("arc", portraying.arc_due, portraying.arc),
)


def first_due(job: Job) -> Stage | None:
    return next((work.stage for work in PIPELINE if job.wants(work.stage) and work.is_due(job)), None)
