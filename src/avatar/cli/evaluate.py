"""`avatar eval`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from avatar.cli.options import BookOption, CharacterArgument, Llm
from avatar.cli.output import say, table
from avatar.console import note
from avatar.schemas.errors import AvatarError


def evaluate(
    character: CharacterArgument,
    axes: Annotated[
        list[str] | None,
        Option(
            "--axis",
            metavar="NAME",
            help="evidence, knowledge, voice (these three by default), personality, mind, rules, drift, "
            "inertia, people or all.",
        ),
    ] = None,
    size: Annotated[
        int | None, Option(min=1, metavar="N", help="Questions, replays or runs for each measure.")
    ] = None,
    at: Annotated[
        str | None, Option("--at", metavar="N", help="The position. Default: halfway through their lines.")
    ] = None,
    ratings: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A rater's copy of pairs.csv, filled in.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="Default: in data/evaluations.")
    ] = None,
    book: BookOption = None,
    llm: Llm = None,
) -> None:
    """Measure how faithful a character is, beside the bare model. The report gives away the plot."""
    from avatar.evaluation import people
    from avatar.evaluation.bench import Bench
    from avatar.evaluation.suite import AXES, PAIRS, PEOPLE, Results, chosen_axes, midpoint
    from avatar.llm.select import select_model
    from avatar.runtime.lookup import find_profiled
    from avatar.runtime.position import read_position
    from avatar.runtime.view import Story, View
    from avatar.store.users.folders import folder_name
    from avatar.store.workspace import Workspace

    names = [] if ratings and not axes else chosen_axes(axes or [])
    files, found = find_profiled(Workspace.at(), character, book)
    if (model := select_model(llm)) is None:
        raise AvatarError("An evaluation needs a model, and --llm is none. Use --llm local, or name another.")
    model.check()
    story, key = Story(files), found.character_id
    view = View(story, midpoint(story, key) if at is None else read_position(at, story.chapters))
    bench = Bench(view, files.profile(key), model)
    results = Results(
        bench, output or files.evaluations / key / f"{folder_name(model.name)}-at-{view.position}"
    )
    note(f"{bench.profile.name}, {view.described}, on {model.name}. You can stop this and resume it.")
    for name in names:
        if name == PEOPLE:
            say(f"For raters: {people.write_sheet(bench, size or PAIRS, results.folder)}")
            note("Give each a copy to fill in, then read them back with --ratings FILE.")
        else:
            results.add(name, AXES[name].run(bench, size or AXES[name].size))
    if ratings:
        results.add(PEOPLE, people.read_sheets(bench, ratings))
    if shown := [
        each for each in results.headlines if each.axis in names or (ratings and each.axis == PEOPLE)
    ]:
        rows = [
            (f.axis, f.measure, f.arm, f"{f.value:.2f}", f"{f.low:.2f} to {f.high:.2f}", f.n) for f in shown
        ]
        table(["axis", "measure", "arm", "value", "95% interval", "n"], rows)
        say(f"Model: {model.name}\nReport: {results.folder / 'report.html'}")
