"""`avatar emotion`: look at and change what a character feels toward a user."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from avatar.cli.options import DEFAULT_USER, At, BookOption, CharacterArgument, User, open_workspace
from avatar.cli.web import Browser, Port

if TYPE_CHECKING:
    from avatar.memory.emotion import Levels
    from avatar.memory.mood import Mood

app = Typer(help="Show or change a character's feelings. Any plain name will do too.", no_args_is_help=True)

Plain = Annotated[bool, Option("--plain", help="The name is an agent's, even if a book has it too.")]


@app.command()
def show(
    character: CharacterArgument,
    user: User = DEFAULT_USER,
    book: BookOption = None,
    at: At = None,
    plain: Plain = False,
) -> None:
    """Print the eight axes, or valence and arousal, as one line of JSON."""
    mood = _mood(character, user, book, at, plain)
    _print(mood, mood.levels())


@app.command()
def feel(
    character: CharacterArgument,
    deltas: Annotated[str, Argument(metavar="DELTAS", help="""Changes from -1 to 1: '{"joy": 0.3}'.""")],
    user: User = DEFAULT_USER,
    book: BookOption = None,
    at: At = None,
    plain: Plain = False,
) -> None:
    """Apply changes, and print the result."""
    from avatar.memory.emotion import parse_deltas

    mood = _mood(character, user, book, at, plain)
    _print(mood, mood.feel(parse_deltas(deltas, mood.axes)))


@app.command()
def tick(
    character: CharacterArgument,
    hours: Annotated[float, Option(help="How much time passes.")] = 1,
    user: User = DEFAULT_USER,
    book: BookOption = None,
    at: At = None,
    plain: Plain = False,
) -> None:
    """Let the feelings fade for an hour, and print the result."""
    mood = _mood(character, user, book, at, plain)
    _print(mood, mood.tick(hours))


@app.command()
def viz(
    character: CharacterArgument,
    user: User = DEFAULT_USER,
    book: BookOption = None,
    at: At = None,
    plain: Plain = False,
    port: Port = None,
    browser: Browser = True,
) -> None:
    """Watch the feelings change and fade, in a browser."""
    mood = _mood(character, user, book, at, plain)

    from avatar.web.ring import show_ring_alone
    from avatar.web.server import serve

    serve(lambda: show_ring_alone(character, mood), port, open_browser=browser)


def _mood(name: str, user: str, book: str | None, at: str | None, plain: bool) -> "Mood":
    from avatar.runtime.moods import open_mood

    return open_mood(open_workspace(), name, user, book, at, plain)


def _print(mood: "Mood", levels: "Levels") -> None:
    print(json.dumps(mood.shown(levels)))
