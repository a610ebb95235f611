"""The HTML report: one file, with its plots drawn in SVG and no script."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from avatar.evaluation.harness import Harness
from avatar.evaluation.trials import Figure, Trial

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

Plot = dict[str, list[float]]  # a line for each label, with a value for each turn


def write_report(
    harness: Harness,
    about: Mapping[str, str],
    figures: Sequence[Figure],
    headlines: Sequence[Figure],
    trials: Sequence[Trial],
) -> str:
    shown = {(each.axis, each.measure) for each in headlines}
    return _TEMPLATES.get_template("report.html").render(
        harness=harness,
        about=about,
        figures=headlines,
        plots=_plots(figures),
        trials=[each for each in trials if (each.axis, each.measure) in shown and each.asked],
    )


def _plots(figures: Sequence[Figure]) -> dict[str, Plot]:
    plots: dict[str, Plot] = defaultdict(lambda: defaultdict(list))
    for figure in (each for each in figures if each.axis == "inertia"):
        what = figure.measure.partition(" at turn ")[0]
        title, label = (
            ("Sentiment of each reply", figure.arm)
            if what == "sentiment"
            else (f"The eight axes: {figure.arm}", what)
        )
        plots[title][label].append(figure.value)
    return plots
