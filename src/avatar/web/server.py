"""Serves a Streamlit page to this machine alone."""

import os
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

import streamlit as st
import uvicorn
from streamlit.web.bootstrap import load_config_options

from avatar.console import note
from avatar.schemas.errors import AvatarError
from avatar.web.access import HOST, Access

USUAL_PORT = 8501
SETTINGS = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "type",  # a traceback can quote the book, so it goes to the terminal
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",  # no deploy button
    "global.developmentMode": False,
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "server.address": HOST,
    "server.baseUrlPath": "",
    "server.fileWatcherType": "none",
    "server.headless": True,  # no e-mail prompt
    "theme.base": "light",
    "theme.primaryColor": "#8c3b2e",
    "theme.backgroundColor": "#fcfaf6",
    "theme.secondaryBackgroundColor": "#f3eee4",
    "theme.textColor": "#2b2622",
    "theme.borderColor": "#e0d8c9",
    "theme.font": "sans-serif",  # Streamlit ships both faces
    "theme.headingFont": "serif",
}


def serve(page: Callable[[], None], port: int | None, *, open_browser: bool) -> None:
    """Print the address, and serve until interrupted."""
    with _listen(port) as listener:
        port = listener.getsockname()[1]
        app = Access(st.App(page), port)
        load_config_options({**SETTINGS, "server.port": port})
        print(app.address, flush=True)
        note("Open that address in a browser. Ctrl-C stops the server.")
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[app.address_for_one_use()], daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, USUAL_PORT))
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise AvatarError(f"Cannot listen on port {port}: {cause}. Give another --port, or none.") from error
