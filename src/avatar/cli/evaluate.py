"""`avatar eval`."""

from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

from typer import Option

from avatar.cli.options import BookOption, CharacterArgument, Llm, open_workspace
from avatar.cli.output import say, table
from avatar.console import note
from avatar.schemas.errors import AvatarError

if TYPE_CHECKING:
    from avatar.evaluation.results import Results


def evaluate(
    character: CharacterArgument,
    axes: Annotated[
        list[str] | None,
        Option(
            "--axis", metavar="NAME", help="knowledge, voice (these two by default), rules, people or all."
        ),
    ] = None,
    arms: Annotated[
        list[str] | None,
        Option(
            "--arm",
            metavar="NAME",
            help="avatar, plain-retrieval (these two by default), whole-book or all. name-only always runs.",
        ),
    ] = None,
    judge: Annotated[
        str | None, Option(metavar="MODEL", help="The model that judges the replies, named as for --llm.")
    ] = None,
    judge_url: Annotated[
        str | None, Option(metavar="URL", help="The judge's own OpenAI-compatible server. It gets no key.")
    ] = None,
    replies: Annotated[
        Path | None, Option(metavar="FOLDER", help="Judge an earlier run's replies, and ask for no more.")
    ] = None,
    size: Annotated[int | None, Option(min=1, metavar="N", help="Questions for each measure.")] = None,
    at: Annotated[
        str | None, Option("--at", metavar="N", help="The position. Default: halfway through their lines.")
    ] = None,
    ratings: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A rater's copy of pairs.csv, filled in.")
    ] = None,
    questions: Annotated[
        Path | None,
        Option(metavar="FILE", help="A CSV with question and answer; chapter and character are optional."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="Default: in data/evaluations.")
    ] = None,
    book: BookOption = None,
    llm: Llm = None,
) -> None:
    """Measure how faithful a character is, beside baselines. The report gives away the plot."""
    from avatar.evaluation import human_ratings, knowledge, rules, suite
    from avatar.evaluation.harness import SCRIPTS, Harness
    from avatar.evaluation.judge import Judge, select_judge
    from avatar.evaluation.reference_answers import read_items
    from avatar.evaluation.results import Results, Run, read_run
    from avatar.evaluation.trials import Item
    from avatar.llm.select import select_model
    from avatar.store.users.folders import folder_name
    from avatar.story.lookup import find_profiled
    from avatar.story.marks import read_mark
    from avatar.story.view import Story, View

    if judging := select_judge(judge, judge_url):
        judging.check()
    if replies:
        if not judging or any([axes, arms, size, at, ratings, questions, output]):
            raise AvatarError(
                "--replies judges a run as it was made. Give it --judge MODEL, and no other option."
            )
        run = read_run(replies)
        files, found = find_profiled(open_workspace(), character, book or run.book)
        if (files.id, found.character_id) != (run.book, run.character_id):
            raise AvatarError(
                f"The replies in {replies} are those of {run.name} in {run.book}. Give that name."
            )
        results = Results(run, View(Story(files), run.position), replies)
        names = list(dict.fromkeys(each.axis for each in run.replies))
        for name in names:
            results.score(name, Judge.of(judging, results.view, run.character_id))
        _show(results, names)
        return

    names = [] if (ratings or questions) and not axes else suite.chosen_axes(axes or [])
    asked = suite.chosen_arms(arms or [])
    listed = read_items(questions)[:size] if questions else []
    files, found = find_profiled(open_workspace(), character, book)
    if (model := select_model(llm)) is None:
        raise AvatarError("An evaluation needs a model, and --llm is none. Use --llm local, or name another.")
    model.check()
    story, key = Story(files), found.character_id
    has_two_sides = names or not listed or any(chapter for _, chapter in listed)
    usual = suite.midpoint(story, key) if has_two_sides else story.end
    view = View(story, usual if at is None else read_mark(at, story.text, story.chapters).position)
    harness = Harness(view, files.profile(key), model)
    run = Run(
        book=files.id,
        character_id=key,
        name=harness.profile.name,
        position=view.position,
        model=model.name,
        subject=harness.subject,
    )
    folder = output or files.evaluations / key / f"{folder_name(model.name)}-at-{view.position}"
    results = Results(run, view, folder)
    note(f"{run.name}, {view.described}, on {model.name}. You can stop this and resume it.")

    own = [
        item.model_copy(update={"is_hidden": learned > harness.of(item).view.position})
        for item, learned in listed
    ]

    def ask(axis: str, items: list[Item]) -> None:
        results.keep(axis, harness.replies(axis, items, asked))
        results.score(axis, Judge.of(judging, view, key) if judging else None)

    for name in names:
        count = size or suite.SIZES[name]
        if name == suite.KNOWLEDGE:
            ask(name, knowledge.items(harness, count))
        elif name == suite.VOICE:
            ask(name, [Item(question=each) for each in SCRIPTS["voice"][:count]])
        elif name == suite.RULES:
            results.add(name, rules.run(harness, count, judging or model))
        else:
            say(f"For raters: {human_ratings.write_sheet(harness, count, folder)}")
            note("Give each a copy to fill in, then read them back with --ratings FILE.")
    if listed:
        ask(suite.QUESTIONS, own)
        names.append(suite.QUESTIONS)
    if ratings:
        results.add(suite.PEOPLE, human_ratings.read_sheets(harness, ratings))
        names.append(suite.PEOPLE)
    _show(results, names)
    if not judging and any(each.axis in names for each in results.run.replies):
        say(f"To have the replies judged: avatar eval {key} --replies {quote(str(folder))} --judge MODEL")


def _show(results: "Results", axes: list[str]) -> None:
    if rows := [(f.axis, f.measure, f.arm, *f.shown, f.n) for f in results.figures if f.axis in axes]:
        table(["axis", "measure", "arm", "value", "95% interval", "n"], rows)
        say(
            f"Model: {results.run.model}\nReport, which gives away the plot: {results.folder / 'report.html'}"
        )
