"""`avatar emotion`: look at and change what a character feels toward a user."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from avatar.cli.options import DEFAULT_USER, At, BookOption, CharacterArgument, User
from avatar.cli.web import Browser, Port
from avatar.console import note
from avatar.schemas.errors import AvatarError

if TYPE_CHECKING:
    from avatar.runtime.mind.emotion import Levels
    from avatar.runtime.mind.mood import Mood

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
    """Print the eight axes as one line of JSON."""
    _print(open_mood(character, user, book, at, plain).levels())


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
    from avatar.runtime.mind.emotion import parse_deltas

    changes = parse_deltas(deltas)
    _print(open_mood(character, user, book, at, plain).feel(changes))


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
    _print(open_mood(character, user, book, at, plain).tick(hours))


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
    mood = open_mood(character, user, book, at, plain)

    from avatar.web.ring import show_ring_alone
    from avatar.web.server import serve

    serve(lambda: show_ring_alone(character, mood), port, open_browser=browser)


def open_mood(name: str, user: str, book: str | None, at: str | None, plain: bool) -> "Mood":
    from avatar.runtime.lookup import find_profiled, profiled
    from avatar.runtime.mind.mood import Mood
    from avatar.runtime.position import open_view
    from avatar.schemas.user import Who
    from avatar.store.cast import matching
    from avatar.store.users import UserStore
    from avatar.store.users.folders import normal_name
    from avatar.store.workspace import Workspace

    workspace = Workspace.at()
    store = UserStore(workspace.users, user)
    has_profiles = not plain and any(files.profiled() for files in workspace.readable_books())
    in_a_book = has_profiles and matching(name, [each for _, each in profiled(workspace)])
    if not plain and (in_a_book or book or at is not None):
        files, character = find_profiled(workspace, name, book)
        profile = open_view(files, at, user).profile(files.profile(character.character_id))
        return Mood(store, Who.of(files.id, character), profile)
    if not name.strip():
        raise AvatarError("The name is empty. Give a character's name, or any name for an agent.")
    if has_profiles:
        note(f"No profiled character is called {name!r}, so this is an agent with no book.")
    return Mood(store, Who("", normal_name(name).casefold()))


def _print(levels: "Levels") -> None:
    print(json.dumps({axis: round(level, 4) for axis, level in levels.items()}))
