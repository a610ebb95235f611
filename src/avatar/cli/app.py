"""The `avatar` command."""

import gc
import io
import logging
import os
import sys

import typer

from avatar.cli import (
    catalogue,
    chat,
    companion,
    correct,
    emotion,
    evaluate,
    export,
    identity,
    ingest,
    inspect,
    library,
    memory,
    models,
    place,
    profile,
    scenes,
    serve,
    web,
)
from avatar.console import Warnings, printable, stderr
from avatar.schemas.errors import AvatarError

app = typer.Typer(
    help="Turn a novel into characters you can talk to.",
    callback=place.ask_when_unknown,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # laying help out with Rich would take half as long again
)
app.command()(ingest.ingest)
app.command()(chat.chat)
app.command()(chat.start)
app.command()(catalogue.find)
app.command()(catalogue.shelf)
app.command()(library.books)
app.command()(library.remove)
app.command()(library.cast)
app.command()(companion.recap)
app.command()(companion.who)
app.command()(companion.ask)
app.command()(companion.series)
app.command()(library.progress)
app.command()(library.search)
app.command()(inspect.inspect)
app.command()(profile.profile)
app.command()(export.export)
app.command("eval")(evaluate.evaluate)
app.command()(serve.mcp)
app.command()(web.web)
app.command()(serve.serve)
app.add_typer(models.app, name="models")
app.add_typer(correct.app, name="correct")
app.add_typer(emotion.app, name="emotion")
app.add_typer(memory.app, name="memory")
app.add_typer(scenes.app, name="scenes")
app.add_typer(identity.app, name="identity")


def main() -> None:
    gc.set_threshold(100_000)  # or a fifth of the time that importing torch and its kin takes is collection
    _use_utf8()
    logging.getLogger("avatar").addHandler(Warnings())
    logging.getLogger("avatar").propagate = False
    try:
        app()
    except AvatarError as error:
        _fail(str(error))
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        _fail(f"{error.strerror or error}{place}. Check the path, its permissions and the free space.")


def _fail(message: str) -> None:
    stderr.print(f"Error: {printable(message)}", style="red")
    sys.exit(1)


def _use_utf8() -> None:
    """Books and messages are UTF-8 whatever the locale says."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    sys.argv[1:] = [each if os.path.exists(each) else _decoded(each) for each in sys.argv[1:]]  # noqa: PTH110


def _decoded(argument: str) -> str:
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
