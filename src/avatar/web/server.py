"""Serves a Streamlit page to this machine alone."""

import os
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

import streamlit as st
import uvicorn
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.web.bootstrap import load_config_options

from avatar.console import note
from avatar.schemas.errors import AvatarError

HOST = "127.0.0.1"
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
        address = f"http://{HOST}:{port}"
        app = st.App(page)
        load_config_options({**SETTINGS, "server.port": port})
        print(address, flush=True)
        note("Open that address in a browser. Ctrl-C stops the server.")
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(own_pages_only(app), log_level="warning", timeout_graceful_shutdown=2)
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


def own_pages_only(app: ASGIApp) -> ASGIApp:
    """Turn away other sites open in the browser. Streamlit would look up our public address to judge them."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_own(Headers(scope=scope)):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(f"Open Avatar at {HOST} or localhost.", 403)(scope, receive, send)

    return guarded


def _is_own(headers: Headers) -> bool:
    origin = f"http://{headers.get('host', '')}"
    return urlsplit(origin).hostname in (HOST, "localhost") and headers.get("origin", origin) == origin
