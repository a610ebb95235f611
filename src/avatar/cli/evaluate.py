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
            help="evidence, knowledge, voice (these three by default), personality, rules, drift, "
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
    questions: Annotated[
        Path | None,
        Option(metavar="FILE", help="A CSV with the columns question, answer and, if you like, chapter."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="Default: in data/evaluations.")
    ] = None,
    book: BookOption = None,
    llm: Llm = None,
) -> None:
    """Measure how faithful a character is, beside two baselines. The report gives away the plot."""
    from avatar.evaluation import human_ratings, reference_answers
    from avatar.evaluation.harness import Harness
    from avatar.evaluation.suite import AXES, PAIRS, PEOPLE, QUESTIONS, Results, chosen_axes, midpoint
    from avatar.llm.select import select_model
    from avatar.store.users.folders import folder_name
    from avatar.store.workspace import Workspace
    from avatar.story.lookup import find_profiled
    from avatar.story.position import read_position
    from avatar.story.view import Story, View

    names = [] if (ratings or questions) and not axes else chosen_axes(axes or [])
    items = reference_answers.read_items(questions) if questions else []
    files, found = find_profiled(Workspace.at(), character, book)
    if (model := select_model(llm)) is None:
        raise AvatarError("An evaluation needs a model, and --llm is none. Use --llm local, or name another.")
    model.check()
    story, key = Story(files), found.character_id
    usual = (
        story.end if items and not names and not any(each.chapter for each in items) else midpoint(story, key)
    )
    view = View(story, usual if at is None else read_position(at, story.chapters))
    harness = Harness(view, files.profile(key), model)
    results = Results(
        harness, output or files.evaluations / key / f"{folder_name(model.name)}-at-{view.position}"
    )
    note(f"{harness.profile.name}, {view.described}, on {model.name}. You can stop this and resume it.")
    for name in names:
        if name == PEOPLE:
            say(f"For raters: {human_ratings.write_sheet(harness, size or PAIRS, results.folder)}")
            note("Give each a copy to fill in, then read them back with --ratings FILE.")
        else:
            results.add(name, AXES[name].run(harness, size or AXES[name].size))
    if items:
        results.add(QUESTIONS, reference_answers.run(harness, items[:size]))
        names.append(QUESTIONS)
    if ratings:
        results.add(PEOPLE, human_ratings.read_sheets(harness, ratings))
    if shown := [
        each for each in results.headlines if each.axis in names or (ratings and each.axis == PEOPLE)
    ]:
        rows = [
            (f.axis, f.measure, f.arm, f"{f.value:.2f}", f"{f.low:.2f} to {f.high:.2f}", f.n) for f in shown
        ]
        table(["axis", "measure", "arm", "value", "95% interval", "n"], rows)
        say(f"Model: {model.name}\nReport, which gives away the plot: {results.folder / 'report.html'}")
