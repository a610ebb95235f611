"""Commands that look at a book: `books`, `cast`, `progress` and `search`; and `remove`."""

import json
import sys
from typing import Annotated

from typer import Argument, Option, confirm

from avatar.cli.options import DEFAULT_USER, At, BookArgument, Json, User, open_book, open_workspace
from avatar.cli.output import say, table
from avatar.console import note
from avatar.schemas.errors import AvatarError


def books() -> None:
    """List the books in the workspace."""
    from avatar.schemas.manifest import STAGES

    workspace, rows = open_workspace(), []
    for files in workspace.readable_books():
        manifest = files.manifest
        done = {name.partition(":")[0] for name in manifest.steps if files.is_up_to_date(name)}
        chapters = manifest.steps["chapters"].counts["chapters"] if "chapters" in done else None
        stage = next((stage for stage in reversed(STAGES) if stage in done), "download")
        rows.append((files.id, manifest.title, chapters, stage, ", ".join(files.profiled())))
    if rows:
        table(["id", "title", "chapters", "last stage", "profiled"], rows)
    else:
        note(str(workspace.empty()))


def cast(
    book: BookArgument,
    at: At = None,
    user: User = DEFAULT_USER,
    correct: Annotated[
        bool, Option("--correct", help="Start a corrections file, and print its path.")
    ] = False,
) -> None:
    """List a book's characters at a position."""
    from avatar.files import replace_file
    from avatar.schemas.corrections import TEMPLATE
    from avatar.story.position import open_view
    from avatar.story.whos_who import whos_who

    files = open_book(book)
    if correct:
        if not files.corrections.exists():
            replace_file(files.corrections, TEMPLATE)
        say(str(files.corrections))
        note(f"Edit this file, then run `avatar ingest {files.id}`.")
        return
    view = open_view(files, at, user)
    note(f"{files.id}, {view.described}")
    rows: list[tuple[object, ...]] = [
        (
            each.name + " (narrator)" * each.is_narrator,
            each.lines,
            each.first_chapter,
            ", ".join(alias.text for alias in each.aliases if alias.text != each.name),
            whos_who(view, each).description,
        )
        for each in view.cast
    ]
    rows += [(name, "", view.position + 1, "", "") for name in view.newcomers.values()]
    table(["name", "lines", "from", "also called", "who"], rows)


def progress(
    book: BookArgument,
    position: Annotated[
        str | None,
        Argument(metavar="[PLACE]", help="A chapter's number or heading, 40%, or the last words read."),
    ] = None,
    user: User = DEFAULT_USER,
) -> None:
    """Show or save how far you have read."""
    from avatar.story.position import Bookmark

    bookmark = Bookmark(open_book(book), user)
    if position is not None:
        bookmark.save(*bookmark.mark(position))
    if mark := bookmark.saved_mark:
        say(f"{bookmark.files.id}: {mark.described(bookmark.places.text, bookmark.chapters)}")
    else:
        say(f"No progress is saved. Save it with `avatar progress {bookmark.files.id} N`.")


def search(
    book: BookArgument,
    query: Annotated[str, Argument(help="What to look for; - reads one query a line.")],
    at: At = None,
    count: Annotated[int, Option("-k", min=1, help="How many passages.")] = 3,
    as_json: Json = False,
    user: User = DEFAULT_USER,
) -> None:
    """Find the passages nearest to a query."""
    from avatar.store.search import Search
    from avatar.story.position import Bookmark

    if not query.strip():
        raise AvatarError("The query is empty. Give some words to look for.")
    files = open_book(book)
    bookmark = Bookmark(files, user)
    (position, offset), searcher = bookmark.mark(at), Search(files)
    for line in sys.stdin if query == "-" else [query]:
        passages = searcher.find(line.strip(), position, count, offset)
        if as_json:
            print(json.dumps([passage.model_dump() for passage in passages]), flush=True)
            continue
        if not passages:
            note(f"No passage at position {position}.")
        for passage in passages:
            heading = bookmark.chapters[passage.chapter - 1].title
            place = f"{passage.chapter} ({heading}), {passage.start}-{passage.end}, score {passage.score}"
            say(place, "bold")
            say(passage.text + "\n")


def remove(
    book: BookArgument,
    keep_yours: Annotated[
        bool,
        Option(
            "--keep-yours/--delete-yours",
            help="Corrections, model answers, evaluations, and every user's progress and conversations.",
        ),
    ] = True,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Delete a book, its tables and its profiles. A source file of your own is left alone."""
    from avatar.flows.removal import remove_book, removed_book

    workspace = open_workspace()
    files = removed_book(workspace, book) or workspace.find_book(book)
    if keep_yours and not files.exists:
        raise AvatarError(f"{files.id} has been removed. To delete what was kept of it, add --delete-yours.")
    if sys.stdin.isatty() and not yes:
        yours = "" if keep_yours else ", with its corrections, model answers and every user's conversations"
        confirm(f"Delete {files.id}{yours}?", abort=True)
    remove_book(files, keep_yours=keep_yours)
    say(f"Removed {files.id}.")
    if keep_yours:
        note(
            "Its conversations, corrections and model answers are kept for when you ingest it again. "
            f"`avatar remove {files.id} --delete-yours` deletes them."
        )
