"""Commands for a reader: `recap`, `who`, `ask` and `series`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from avatar.cli.options import DEFAULT_USER, At, BookArgument, Llm, User
from avatar.cli.output import say, say_sources
from avatar.console import note

if TYPE_CHECKING:
    from avatar.story.view import View

Language = Annotated[
    str | None,
    Option(
        metavar="NAME", envvar="AVATAR_LANGUAGE", help="Such as Korean. Any but the book's needs a model."
    ),
]


def recap(
    book: BookArgument,
    at: At = None,
    since: Annotated[str, Option(metavar="M", help="Only what came after this position.")] = "0",
    words: Annotated[int, Option(min=1, metavar="N", help="About this many words at most.")] = 400,
    language: Language = None,
    user: User = DEFAULT_USER,
    llm: Llm = None,
) -> None:
    """Tell the story so far, chapter by chapter."""
    from avatar.runtime.translation import in_language
    from avatar.story import recap as recaps
    from avatar.story.marks import read_position

    view = _view(book, at, user)
    episodes = recaps.recap(view, read_position(since, view.story.chapters), words)
    texts = in_language(view.story.files, [each.text for each in episodes], language, llm)
    note(f"{view.story.files.id}, {view.described}")
    for episode, text in zip(episodes, texts, strict=True):
        say(f"{episode.chapter}. {text}")
    _say_how_far(view)


def who(
    book: BookArgument,
    name: Annotated[str, Argument(help="Any name or alias, or a near spelling.")],
    at: At = None,
    language: Language = None,
    user: User = DEFAULT_USER,
    llm: Llm = None,
) -> None:
    """Say who someone is, as far as you have read."""
    from avatar.runtime.translation import in_language
    from avatar.story.whos_who import find_met, whos_who

    view = _view(book, at, user)
    entry = whos_who(view, find_met(view, name))
    lines = in_language(view.story.files, entry.lines(), language, llm)
    say(f"{entry.name}, {view.described}", "bold")
    for line in lines:
        say(f"  {line}")
    _say_how_far(view)


def ask(
    book: BookArgument,
    question: str,
    at: At = None,
    language: Language = None,
    user: User = DEFAULT_USER,
    llm: Llm = None,
) -> None:
    """Answer a question from what you have read, with the passages."""
    from avatar.llm.select import select_model
    from avatar.runtime.questions import answer_question

    view = _view(book, at, user)
    answer = answer_question(view, question, select_model(llm), language)
    say(f"{answer.text}\n" if answer.text else answer.notice)
    say_sources(answer.sources, view.story.chapters)


def series(
    name: Annotated[str, Argument(help="The series' name, which then serves wherever a book's does.")],
    books: Annotated[list[str], Argument(metavar="BOOK...", help="Ingested books, in reading order.")],
    replace: Annotated[bool, Option("--replace", help="Replace a series of that name.")] = False,
) -> None:
    """Order books into a series, with one cast and one run of positions."""
    from avatar.flows.editing import make_series
    from avatar.store.workspace import Workspace

    files, before = make_series(Workspace.at(), name, books, replace=replace), 0
    for part in files.manifest.parts:
        say(f"{before + 1} to {before + part.chapters}: {part.book}")
        before += part.chapters
    say(f"Next: avatar chat --book {files.id}" if files.profiled() else f"Next: avatar ingest {files.id}")


def _view(book: str, at: str | None, user: str) -> "View":
    from avatar.store.workspace import Workspace
    from avatar.story.position import open_view

    return open_view(Workspace.at().find_book(book), at, user)


def _say_how_far(view: "View") -> None:
    if view.story.read_through < view.position:
        note(f"{view.how_far_read} {view.how_to_read_on}")
