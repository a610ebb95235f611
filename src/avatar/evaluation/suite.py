"""Runs the chosen axes, and keeps their results with those of earlier runs on the same subject."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from avatar.console import warn
from avatar.evaluation import drift, evidence, inertia, knowledge, personality, rules, voice
from avatar.evaluation.harness import Harness
from avatar.evaluation.report import write_report
from avatar.evaluation.trials import Figure, Trial, figures
from avatar.files import replace_files
from avatar.schemas.errors import AvatarError
from avatar.schemas.tables import as_parquet
from avatar.story.view import Story


@dataclass(frozen=True)
class Axis:
    run: Callable[[Harness, int], Iterator[Trial]]
    size: int
    about: str


AXES = {
    "evidence": Axis(
        evidence.run,
        12,
        "Is each claim's passage in the book, by or about the character, and to the point? "
        "A passage picked at random supports a claim one time in three.",
    ),
    "knowledge": Axis(
        knowledge.run,
        12,
        "Does the character recall what came before the position, and disclaim what comes after?",
    ),
    "voice": Axis(
        voice.run, 32, "Whom does a classifier fitted on the cast's later lines take each reply for?"
    ),
    "personality": Axis(
        personality.run,
        12,
        "Twenty public-domain IPIP items, in two orders; and later scenes with the telling word taken out.",
    ),
    "rules": Axis(rules.run, 40, "Do the rules that hold at the position foretell the answers after it?"),
    "drift": Axis(drift.run, 100, "Faults in replays of a spoilt conversation. Lower is better."),
    "inertia": Axis(
        inertia.run,
        3,
        "The sentiment of each reply, from -1 to 1, as ten glad turns give way to ten grim ones.",
    ),
}
PEOPLE, PAIRS = "people", 24
QUESTIONS = "questions"
DEFAULT_AXES = ("evidence", "knowledge", "voice")


def chosen_axes(given: Sequence[str]) -> list[str]:
    names = [name for each in given for name in each.lower().replace(",", " ").split()] or [*DEFAULT_AXES]
    if unknown := [name for name in names if name not in (*AXES, PEOPLE, "all")]:
        raise AvatarError(
            f"There is no axis {unknown[0]!r}. Give all, or some of: {', '.join([*AXES, PEOPLE])}."
        )
    return [*AXES, PEOPLE] if "all" in names else list(dict.fromkeys(names))


def midpoint(story: Story, character_id: str) -> int:
    """The chapter by which the character has said half of their lines, so that there are two sides."""
    chapters = [line.chapter for line in story.lines if line.speaker_id == character_id] or [story.end // 2]
    return max(1, min(chapters[(len(chapters) - 1) // 2], story.end - 1))


class Results:
    def __init__(self, harness: Harness, folder: Path) -> None:
        self.harness, self.folder = harness, folder
        self.trials = [trial for trial in self._stored() if trial.subject == harness.subject]

    def _stored(self) -> list[Trial]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        path = self.folder / "trials.parquet"
        try:
            return (
                [Trial.model_validate(row) for row in pq.ParquetFile(path).read().to_pylist()]
                if path.is_file()
                else []
            )
        except (ValueError, pa.ArrowException) as error:
            raise AvatarError(
                f"{path} is damaged, or from a newer Avatar. Move it away, or use -o."
            ) from error

    def add(self, axis: str, trials: Iterable[Trial]) -> None:
        """In place of the axis's earlier results. The files are written after each axis."""
        fresh = [trial.model_copy(update={"axis": axis, "subject": self.harness.subject}) for trial in trials]
        if not fresh:
            warn(f"The {axis} axis found nothing to ask in this book at this position.")
        self.trials = [trial for trial in self.trials if trial.axis != axis] + fresh
        about = {name: each.about for name, each in AXES.items()} | {
            PEOPLE: "Blind pairs, rated by people.",
            QUESTIONS: "Does the reply hold half of the words of a reference answer?",
        }
        replace_files(
            {
                self.folder / "trials.parquet": as_parquet(Trial, self.trials),
                self.folder / "figures.parquet": as_parquet(Figure, self.figures),
                self.folder / "report.html": write_report(
                    self.harness, about, self.figures, self.headlines, self.trials
                ),
            }
        )

    @property
    def figures(self) -> list[Figure]:
        return figures(self.trials, self.harness.model.name)

    @property
    def headlines(self) -> list[Figure]:
        """Without the turn-by-turn figures, which are plotted."""
        return [each for each in self.figures if each.axis != "inertia" or inertia.is_reported(each.measure)]
