"""`avatar ingest`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from avatar.cli.catalogue import DEFAULT_LIMIT, Limit, first_listings
from avatar.cli.options import Llm, open_workspace
from avatar.cli.output import say, table
from avatar.schemas.errors import AvatarError

if TYPE_CHECKING:
    from avatar.flows.job import Job
    from avatar.store.workspace import Workspace


def ingest(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE", help="A Gutenberg number or URL, a file, or a book's id."),
    ] = None,
    shelf: Annotated[
        list[str] | None, Option(metavar="KEY", help="A character from `avatar shelf`, or all.")
    ] = None,
    listed: Annotated[
        Path | None, Option("--list", metavar="FILE", help="A file with a source on each line.")
    ] = None,
    select: Annotated[
        str | None, Option(metavar="WORDS", help="The books that `avatar find WORDS` lists.")
    ] = None,
    limit: Limit = DEFAULT_LIMIT,
    book_id: Annotated[
        str | None, Option("--id", help="The book's id. Default: a slug of its title.")
    ] = None,
    characters: Annotated[
        list[str] | None,
        Option("--character", metavar="NAME", help="Whom to profile. Default: who speaks most."),
    ] = None,
    until: Annotated[
        str,
        Option(
            metavar="STAGE",
            help="The last stage: download, chapters, dialogues, index, read, profile or arc.",
        ),
    ] = "arc",
    through: Annotated[
        int | None, Option(min=0, metavar="N", help="The model reads only up to this position.")
    ] = None,
    llm: Llm = None,
    reading: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Use this reading. `shelf`: the one that ships. `none`: have the model read it.",
        ),
    ] = None,
    heading: Annotated[
        str | None, Option(metavar="REGEX", help="What chapter headings look like. Kept; '' forgets it.")
    ] = None,
    language: Annotated[
        str | None,
        Option(metavar="CODE", help="The book's language, such as ko. Default: the one that is found. Kept."),
    ] = None,
    review: Annotated[
        bool | None,
        Option(
            "--review/--no-review",
            help="Whether a capable model mends the cast and the speakers, as it does by default. Kept.",
        ),
    ] = None,
    embedding_model: Annotated[
        str | None, Option(metavar="MODEL", help="A sentence-transformers model for the index. Kept.")
    ] = None,
    max_tokens_total: Annotated[
        int | None, Option(min=0, metavar="N", help="Stop before the run's model tokens pass this.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Estimate the model calls and tokens, and stop.")
    ] = False,
) -> None:
    """Read books, and profile a character of each. Only what has changed is done again."""
    from avatar.flows.ingest import plan
    from avatar.flows.series import jobs_for_books
    from avatar.llm.spending_cap import SpendingCap
    from avatar.store.shelf import take

    workspace, named = open_workspace(), characters or []
    given = [*(sources or []), *_listed(listed), *_selected(workspace, select, limit)]
    wishes = dict.fromkeys(given, named)
    for entry in (entry for key in shelf or [] for entry in take(key)):
        wishes[str(entry.book)] = [entry.character, *named]
    if not wishes:
        raise AvatarError("No book is named. Give a source, as in `avatar ingest 1661`, or --shelf holmes.")
    if book_id and len(wishes) > 1:
        raise AvatarError("--id names one book. Leave it out, or give one source.")
    if reading not in (None, "shelf", "none") and len(wishes) > 1:
        raise AvatarError("--reading is of one book. Leave it out, or give one source.")
    settings = {
        "heading": heading,
        "language": language,
        "embedding_model": embedding_model,
        "review": review,
    }
    shared = {"llm": llm, "spending_cap": SpendingCap(max_tokens_total), "is_one_of_many": len(wishes) > 1}

    def job_for(source: str) -> "Job":
        return plan(
            workspace,
            source,
            settings,
            book_id=book_id,
            until=until,
            through=through,
            reading=reading,
            **shared,
            characters=wishes[source],
        )

    if dry_run:
        for job in map(job_for, wishes):
            for each in jobs_for_books(job) if job.is_series else [job]:
                _estimate(each)
    else:
        _run(list(wishes), job_for)


def _listed(path: Path | None) -> list[str]:
    """A path in the list is taken from the list's own folder, if the file is there."""
    from avatar.files import read_saved

    if path is None:
        return []
    lines = [line.partition(" #")[0].strip().strip('"') for line in read_saved(path).splitlines()]
    sources = [line for line in lines if line and not line.startswith("#")]
    return [str(path.parent / each) if os.path.isfile(path.parent / each) else each for each in sources]  # noqa: PTH113


def _selected(workspace: "Workspace", words: str | None, limit: int) -> list[str]:
    if words is None:
        return []
    return [str(listing.number) for listing in first_listings(workspace, words, limit)]


def _run(sources: Sequence[str], job_for: Callable[[str], "Job"]) -> None:
    from avatar.cli.ingest_report import report_failures, summarise
    from avatar.flows.ingest import run, run_all
    from avatar.flows.outcome import Outcome

    if len(sources) == 1:
        job = job_for(sources[0])
        summarise(job, run(job))
        return
    jobs, unplanned = {}, []
    for source in sources:
        try:
            job = job_for(source)
            jobs[job.source, job.book_id] = job
        except (AvatarError, OSError) as error:
            unplanned.append(Outcome(source, error=error))
    outcomes = run_all(list(jobs.values()))
    for job, outcome in zip(jobs.values(), outcomes, strict=True):
        if not outcome.error:
            summarise(job, outcome)
    report_failures([*unplanned, *outcomes])


def _estimate(job: "Job") -> None:
    from avatar.flows.estimate import estimate

    costs = {work: usage for work, usage in estimate(job).items() if usage.calls}
    if not costs:
        say("This would make no model calls and use no tokens.")
        return
    if job.model:
        say(f"Estimate for {job.model.name}, at {job.model.budget:,} tokens a prompt; nothing was sent.")
    rows = [
        (work, f"{u.calls:,}", f"{u.prompt_tokens:,}", f"{u.output_tokens:,}") for work, u in costs.items()
    ]
    table(["work", "calls", "prompt tokens", "output tokens"], rows)
