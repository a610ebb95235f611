"""`avatar web`, and the options that it shares with `avatar emotion viz`."""

from typing import Annotated

from typer import Option

from avatar.cli.options import DEFAULT_USER, Llm, User

Port = Annotated[
    int | None, Option(min=0, max=65535, help="The port on 127.0.0.1. Default: 8501, or any that is free.")
]
Browser = Annotated[bool, Option("--browser/--no-browser", help="Open the page in a browser.")]


def web(user: User = DEFAULT_USER, llm: Llm = None, port: Port = None, browser: Browser = True) -> None:
    """Chat, and look through profiles, arcs and dialogue, in a browser."""
    from avatar.store.workspace import Workspace
    from avatar.web.app import show_app
    from avatar.web.server import serve
    from avatar.web.site import Site

    site = Site(Workspace.at(), user, llm)
    try:
        serve(lambda: show_app(site), port, open_browser=browser)
    finally:
        site.close()
