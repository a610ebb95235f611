"""`avatar scenes`: the scenes and group chats that a user has saved."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from avatar.cli.memory import open_store
from avatar.cli.options import DEFAULT_USER, Json, User
from avatar.cli.output import say, table
from avatar.console import note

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
            "scene": each.setting if as_json else _shortened(each.setting),
            "lines": each.lines,
            "played": each.last_active and f"{each.last_active.astimezone():%Y-%m-%d %H:%M}",
        }
        for each in _scenes(user).all()
    ]
    if as_json:
        print(json.dumps(rows))
    elif rows:
        table(list(rows[0]), [list(row.values()) for row in rows])
    else:
        note("There are no scenes yet. Start one with `avatar chat CHARACTER --as NAME --scene TEXT`.")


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


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= SHOWN else f"{text[: SHOWN - 1]}…"
