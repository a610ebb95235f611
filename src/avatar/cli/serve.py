"""`avatar serve` and `avatar mcp`."""

import sys
from typing import Annotated

from typer import Option

from avatar.cli.options import DEFAULT_USER, Llm, User
from avatar.console import note


def serve(
    host: Annotated[
        str, Option(help="Any but this machine's loopback needs AVATAR_SERVE_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    key: Annotated[
        str | None, Option(envvar="AVATAR_SERVE_KEY", help="The API key that clients must send.")
    ] = None,
    user: User = DEFAULT_USER,
    llm: Llm = None,
) -> None:
    """Serve the characters through OpenAI's chat completions API."""
    from avatar.servers.chat_server import run_server

    run_server(host, port, key, user, llm)


def mcp(user: User = DEFAULT_USER, llm: Llm = None) -> None:
    """Serve the characters to an MCP client, over stdin and stdout."""
    from avatar.servers.mcp import make_server

    server = make_server(user, llm)
    if sys.stdin.isatty():
        note("Waiting for an MCP client, which would normally start this command itself. Ctrl-D stops it.")
    server.run()
