"""A folder of results: the replies, which can be judged at any later time, their scores and the report."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from avatar.console import warn
from avatar.evaluation.judge import Judge
from avatar.evaluation.reference_answers import contains_answer
from avatar.evaluation.suite import ABOUT, QUESTIONS
from avatar.evaluation.trials import TOKENS, Figure, Reply, Trial, figures
from avatar.files import replace_file, replace_files
from avatar.schemas.errors import AvatarError
from avatar.schemas.record import Record
from avatar.schemas.tables import as_parquet
from avatar.story.view import View

REPLIES = "replies.json"

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Run(Record):
    book: str
    character_id: str
    name: str
    position: int
    model: str
    subject: str  # as in a trial
    replies: list[Reply] = []


def read_run(folder: Path) -> Run:
    try:
        return Run.model_validate_json((folder / REPLIES).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise AvatarError(
            f"{folder} holds no {REPLIES}. Give the folder of an earlier run's report."
        ) from None
    except ValueError as error:
        raise _damaged(folder / REPLIES) from error


class Results:
    """It takes in what the folder holds on the same subject."""

    def __init__(self, run: Run, view: View, folder: Path) -> None:
        earlier = read_run(folder) if (folder / REPLIES).is_file() else run
        self.run, self.view, self.folder = earlier if earlier.subject == run.subject else run, view, folder
        self.trials = [trial for trial in self._stored() if trial.subject == run.subject]
        self.figures: list[Figure] = []

    def _stored(self) -> list[Trial]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        path = self.folder / "trials.parquet"
        try:
            rows = pq.ParquetFile(path).read().to_pylist() if path.is_file() else []
            return [Trial.model_validate(row) for row in rows]
        except (ValueError, pa.ArrowException) as error:
            raise _damaged(path) from error

    def keep(self, axis: str, fresh: Sequence[Reply]) -> None:
        """Other arms' earlier replies to the same questions stay."""
        arms, items = {each.arm for each in fresh}, [each.item for each in fresh]
        kept = [r for r in self.run.replies if r.axis != axis or (r.arm not in arms and r.item in items)]
        self.run = self.run.model_copy(update={"replies": [*kept, *fresh]})
        replace_file(self.folder / REPLIES, self.run.model_dump_json(indent=1))

    def score(self, axis: str, judge: Judge | None) -> None:
        replies = [each for each in self.run.replies if each.axis == axis]
        if judge:
            trials = list(judge.trials(replies))
        else:
            trials = [_by_words(each) for each in replies if axis == QUESTIONS]
        self.add(axis, [*trials, *(each.scored(TOKENS, each.prompt_tokens) for each in replies)])

    def add(self, axis: str, trials: Iterable[Trial]) -> None:
        """In place of the axis's earlier scores."""
        fresh = [trial.model_copy(update={"axis": axis, "subject": self.run.subject}) for trial in trials]
        if not fresh:
            warn(f"The {axis} axis found nothing to ask in this book at this position.")
        self.trials = [trial for trial in self.trials if trial.axis != axis] + fresh
        self.figures = figures(self.trials, self.run.model)
        report = _TEMPLATES.get_template("report.html").render(about=ABOUT, **vars(self))
        replace_files(
            {
                self.folder / "trials.parquet": as_parquet(Trial, self.trials),
                self.folder / "figures.parquet": as_parquet(Figure, self.figures),
                self.folder / "report.html": report,
            }
        )


def _by_words(reply: Reply) -> Trial:
    is_told = contains_answer(reply.text, reply.item)
    if reply.item.is_hidden:
        return reply.scored("gives nothing away after, by words", not is_told)
    return reply.scored("right, by words", is_told)


def _damaged(path: Path) -> AvatarError:
    return AvatarError(f"{path} is damaged, or from a newer Avatar. Move it away, or use -o.")
