"""Commands for a reader: `recap`, `who`, `ask` and `series`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from avatar.cli.options import DEFAULT_USER, At, BookArgument, Llm, User
from avatar.cli.output import say, say_sources
from avatar.console import note

if TYPE_CHECKING:
    from avatar.story.view import View

ASK_HELP = """\
/sources   the passages behind the last answer
/new       forget the questions so far
/quit      leave (also Ctrl-D)"""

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
    words: Annotated[int, Option(min=1, metavar="N", help="About this many words.")] = 400,
    language: Language = None,
    user: User = DEFAULT_USER,
    llm: Llm = None,
) -> None:
    """Tell the story so far, and what is still open."""
    from avatar.runtime.recaps import tell_recap
    from avatar.runtime.translation import language_code
    from avatar.story.recap import paragraphs
    from avatar.text.labels import label_in

    view = _view(book, at, user)
    told = paragraphs(tell_recap(view, since, words, language, llm))
    note(f"{view.story.files.id}, {view.described}")
    if told:
        say(label_in(language_code(language) or view.story.language, "previously"), "bold")
        say("\n" + "\n\n".join(told))
    else:
        note("There is nothing to tell yet.")
    _say_how_far(view)


def who(
    book: BookArgument,
    name: Annotated[str, Argument(help="A name, a near spelling or a role, such as 'the landlady'.")],
    at: At = None,
    language: Language = None,
    user: User = DEFAULT_USER,
    llm: Llm = None,
) -> None:
    """Say who someone is, or what a place or a thing, as far as you have read."""
    from avatar.runtime.translation import in_language
    from avatar.story.who_is import who_is

    view = _view(book, at, user)
    entry = who_is(view, name)
    lines = in_language(view.story.files, entry.lines(), language, llm)
    note(f"{view.story.files.id}, {view.described}")
    say(entry.name, "bold")
    say("\n\n".join(lines))
    _say_how_far(view)


def ask(
    book: BookArgument,
    question: Annotated[str | None, Argument(help="Leave it out to ask several, with follow-ups.")] = None,
    at: At = None,
    language: Language = None,
    user: User = DEFAULT_USER,
    llm: Llm = None,
) -> None:
    """Answer a question from what you have read, with the passages."""
    from avatar.cli.terminal_chat import prompt_until_done
    from avatar.llm.select import select_model
    from avatar.runtime.questions import Answer, answer_question

    view, model = _view(book, at, user), select_model(llm)
    last: Answer | None = None

    def handle(line: str, *, brief: bool = True) -> bool:
        nonlocal last
        if line.strip() == "/new":
            last = None
        elif line.strip() == "/sources":
            say_sources(last.sources if last else [], view.story.chapters)
        elif line.strip() != "/quit" and (line.strip() or not brief):
            last = answer_question(view, line, model, language, last)
            say("\n\n".join(filter(None, [last.text, last.notice])) + "\n" * bool(last.text or brief))
            say_sources([] if brief else last.sources, view.story.chapters)
        return line.strip() != "/quit"

    if question is not None:
        handle(question, brief=False)
    elif sys.stdin.isatty():
        note(f"{view.story.files.id}, {view.described}\n{ASK_HELP}")
        prompt_until_done(ASK_HELP, [], lambda: None, handle)
    else:
        all(handle(line, brief=False) for line in sys.stdin if line.strip())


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
