"""`avatar models`: what can be used here, and saving a choice."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Context, Typer

from avatar.cli.options import Json
from avatar.cli.output import say, table
from avatar.console import warn
from avatar.settings import environment

app = Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def models(context: Context, as_json: Json = False) -> None:
    """List the models that can be used here, or save a choice."""
    from avatar.llm.choices import choices
    from avatar.llm.select import default_name

    if context.invoked_subcommand:
        return
    found, in_use = choices(), default_name()
    if as_json:
        print(json.dumps({"in_use": in_use, "choices": [asdict(each) for each in found]}, indent=2))
        return
    table(("Value", "Text goes to", "What it is"), ((each.value, each.goes_to, each.about) for each in found))
    say(f"\nIn use: {in_use}. To change that: avatar models use VALUE")


@app.command()
def use(value: Annotated[str, Argument(metavar="VALUE", help="Anything that --llm takes.")]) -> None:
    """Save the model to use when --llm names none."""
    from avatar.llm.select import save_choice

    save_choice(value)
    say(f"Avatar now uses {value.strip()}.")
    say("What another model has read stays, until you name this one with `avatar ingest BOOK --llm`.")
    if environment().llm:
        warn("AVATAR_LLM is set, and comes before the saved choice. Unset it.")
