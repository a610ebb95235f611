"""Renders the Jinja templates kept in a `prompts` folder beside the code that uses them."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from avatar.text.prose import listed


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(folder), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["listed"] = listed
    return environment


def render(beside: str, template: str, /, **values: object) -> str:
    """Fill `prompts/<template>.jinja`; `beside` is the caller's `__file__`."""
    folder = Path(beside).parent / "prompts"
    return _environment(folder).get_template(f"{template}.jinja").render(values).strip()
