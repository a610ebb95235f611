"""`avatar scenes`: the scenes and group chats that a user has saved."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from avatar.cli.options import DEFAULT_USER, Json, User, open_store
from avatar.cli.output import one_line, say, show_rows

if TYPE_CHECKING:
    from avatar.store.users.scenes import Scenes

app = Typer(help="List, read and erase your scenes and group chats.", no_args_is_help=True)

Name = Annotated[str, Argument(metavar="NAME", help="From `avatar scenes list`.")]

SHOWN = 60  # characters of a setting, in the table


@app.command("list")
def list_scenes(user: User = DEFAULT_USER, as_json: Json = False) -> None:
    """List them, the last played first. `avatar chat --resume NAME` goes on with one."""
    rows = [
        {
            "name": each.name,
            "with": each.characters if as_json else ", ".join(each.characters),
            "as": each.role,
            "scene": each.setting if as_json else one_line(each.setting, SHOWN),
            "lines": each.lines,
            "played": each.last_active and f"{each.last_active.astimezone():%Y-%m-%d %H:%M}",
        }
        for each in _scenes(user).all()
    ]
    hint = "Start one with `avatar chat CHARACTER --as NAME --scene TEXT`."
    show_rows(rows, as_json, f"There are no scenes yet. {hint}")


@app.command()
def show(name: Name, user: User = DEFAULT_USER) -> None:
    """Print all that was said in one."""
    scenes = _scenes(user)
    scene = scenes.get(name)
    if scene.setting:
        say(f"{scene.setting}\n", "italic")
    for line in (each for each in scenes.lines(scene) if each.text):
        speaker = scene.role or "You" if line.speaker is None else scene.characters[line.speaker]
        say(f"{speaker}: {line.text}\n")


@app.command()
def erase(name: Name, user: User = DEFAULT_USER) -> None:
    """Erase one for good. What a group chat learned of you stays, in `avatar memory list`."""
    _scenes(user).erase(name)
    say(f"Erased {name}.")


def _scenes(user: str) -> "Scenes":
    from avatar.store.users.scenes import Scenes

    return Scenes(open_store(user))
