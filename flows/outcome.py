"""What became of one book. It is small, since it may come back from another machine."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field

from avatar.flows.job import Job
from avatar.schemas.errors import AvatarError
from avatar.schemas.manifest import Stage
from avatar.schemas.model import Usage


@dataclass(frozen=True)
class Outcome:
    source: str
    book_id: str | None = None
    seconds: dict[Stage, float] = field(default_factory=dict)  # of the stages that ran
    usage: Usage = field(default_factory=Usage)
    stage: Stage | None = None  # the last that was begun
    error: Exception | None = None
    has_work_left: bool = False

    @property
    def cause(self) -> str:
        if isinstance(self.error, AvatarError | OSError):
            return str(self.error)
        return f"A fault in Avatar ({self.error!r}). Ingest this book alone to see where."


def attempt(job: Job, work: Callable[[Job], bool | None]) -> Outcome:
    """`work` returns whether more is left to do."""
    try:
        has_work_left, error = bool(work(job)), None
    except Exception as failure:  # noqa: BLE001 - kept, to be raised or listed
        has_work_left, error = False, failure
    return Outcome(job.source, job.book_id, job.seconds, job.usage, job.stage, error, has_work_left)


def combined(job: Job, outcomes: Sequence[Outcome]) -> Outcome:
    """A series', from those of its books."""
    if failed := next((each for each in outcomes if each.error), None):
        return failed
    seconds = {
        stage: sum(each.seconds.get(stage, 0) for each in outcomes)
        for one in outcomes
        for stage in one.seconds
    }
    usage = Usage(*map(sum, zip(*(astuple(each.usage) for each in outcomes), strict=True)))
    return Outcome(job.source, job.book_id, seconds, usage)
