"""`avatar mcp`."""

import sys

from avatar.cli.options import DEFAULT_USER, Llm, User
from avatar.console import note


def mcp(user: User = DEFAULT_USER, llm: Llm = None) -> None:
    """Serve the characters to an MCP client, over stdin and stdout."""
    from avatar.servers.mcp import make_server

    server = make_server(user, llm)
    if sys.stdin.isatty():
        note("Waiting for an MCP client, which would normally start this command itself. Ctrl-D stops it.")
    server.run()
